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
    # Not `find_markdown`, which resolves each path and takes twenty times as long.
    files = {file.stem: file for file in bundle().pages.glob("*/[!.]*.md")}
    if slug not in files:
        near = difflib.get_close_matches(slug[:100], files)
        hint = f"did you mean {' or '.join(near)}?" if near else "find one with `torchwhy explain`"
        raise UsageError(f"there is no answer called {name[:200]!r}; {hint}")
    anchors = _anchors(slug) if anchor or list_sections else []
    if anchor and anchor not in anchors:
        raise UsageError(f"{slug} has no section {anchor!r}; it has {', '.join(anchors) or 'none'}")
    section = anchors.index(anchor) + 1 if anchor else None
    text = answer_text(bundle().markdown(files[slug]), section, width=width, colour=colour)
    if anchors and not anchor:
        text += f"\n\nThe ids of its sections: {', '.join(anchors)}"
    return text


def _anchors(slug: str) -> list[str]:
    """The ids of the answer's sections. Only these need the index, which is slow to load."""
    errors = indexes().errors
    sections = errors.answer(errors.number_of(slug)).sections
    return [section.anchor for section in sections if section.anchor]
