"""Code in colour, in as few bytes as will do."""

import re

from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from torchwhy.pages.model import Edit
from torchwhy.pages.passages import Passage, passages_of
from torchwhy.site.templating import render

# Names, punctuation, operators and spaces: most of a page's bytes, for next to no colour.
_UNCOLOURED = re.compile(r'<span class="(?:[npow]|nn)">([^<]*)</span>')
# The rest get a shorter tag.
_TOKEN = re.compile(r'<span( class="\w{1,3}">[^<]*</)span>')
_TAGS = {" ": "span", "-": "del", "+": "ins"}
_BRACKET = re.compile(r"\((?!\))")
_PHONE_COLUMNS = 34
_FORMATTER = HtmlFormatter(nowrap=True)


def shortened(html: str) -> str:
    """Return what Pygments wrote, with fewer and shorter tags."""
    return _TOKEN.sub(r"<b\1b>", _UNCOLOURED.sub(r"\1", html))


def edit_html(edit: Edit, number: int) -> str:
    """Return a box for each hunk, whose copy button takes that hunk's new lines.

    `number` is the snippet's place on its page.
    """
    boxes = [(passage, _tagged_lines(passage)) for passage in passages_of(edit)]
    return render("edit.html", boxes=boxes, number=number, title=edit.diff.options.title)


def _tagged_lines(passage: Passage) -> list[tuple[str, int, str]]:
    """Return the element that holds each line, the line's indent, and its HTML."""
    try:
        lexer = get_lexer_by_name(passage.hunk.step.language, stripnl=False)
    except ClassNotFound:
        lexer = get_lexer_by_name("text", stripnl=False)
    code = "".join(f"{text}\n" for _, text in passage.signed_lines)
    lines = shortened(highlight(code, lexer, _FORMATTER)).split("\n")[:-1]
    return [
        (_TAGS[sign], len(text) - len(text.lstrip()), _with_breaks(html, text))
        for (sign, text), html in zip(passage.signed_lines, lines, strict=True)
    ]


def _with_breaks(html: str, text: str) -> str:
    """Return a long line so that it breaks after a bracket, and not in the middle of a name."""
    return _BRACKET.sub("(<wbr>", html) if len(text) > _PHONE_COLUMNS else html
