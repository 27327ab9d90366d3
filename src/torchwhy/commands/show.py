"""`torchwhy show`."""

import difflib
import shutil
import sys
from argparse import Namespace

from torchwhy.errors import UsageError
from torchwhy.lookup.bundle import bundle, indexes
from torchwhy.output.answer_text import answer_text
from torchwhy.terminal import WIDTH, wants_colour

_LEAST_WIDTH = 40


def main(arguments: Namespace) -> int:
    columns = shutil.get_terminal_size().columns if sys.stdout.isatty() else WIDTH
    width = min(max(columns, _LEAST_WIDTH), WIDTH)
    print(text_of_answer(arguments.slug, width=width, colour=wants_colour(sys.stdout)))
    return 0


def text_of_answer(
    wanted: str, *, width: int = WIDTH, colour: bool = False, list_sections: bool = False
) -> str:
    """Return the answer that a slug, a path or an address names; after `#ID`, that section."""
    name, _, anchor = wanted.strip().partition("#")
    slug = name.rstrip("/").rpartition("/")[2].removesuffix(".md").lower()
    answers = indexes().errors.answer_numbers()
    if slug not in answers:
        near = difflib.get_close_matches(slug[:100], answers)
        hint = f"did you mean {' or '.join(near)}?" if near else "find one with `torchwhy explain`"
        raise UsageError(f"there is no answer called {name[:200]!r}; {hint}")
    answer = indexes().errors.answer(answers[slug])
    anchors = [section.anchor for section in answer.sections if section.anchor]
    if anchor and anchor not in anchors:
        raise UsageError(f"{slug} has no section {anchor!r}; it has {', '.join(anchors) or 'none'}")
    markdown = bundle().markdown(bundle().pages / answer.file)
    section = anchors.index(anchor) + 1 if anchor else None
    text = answer_text(markdown, section, width=width, colour=colour)
    if list_sections and anchors and not anchor:
        text += f"\n\nThe ids of its sections: {', '.join(anchors)}"
    return text
