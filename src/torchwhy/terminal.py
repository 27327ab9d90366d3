"""Showing text that came from a page, a program or a paste."""

import os
import re
import textwrap
from typing import TextIO

from torchwhy.lookup.core.log_syntax import COLOUR

# The columns that prose is wrapped to.
WIDTH = 88
# This ends the heading of an edit.
EDIT_KEY = "(- remove, + add)"

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_HEADING = r"^(?:torchwhy[: ].*|In your program|(?:The likeliest|One possible) cause:|The fix.*:$)"
_EDIT = rf"(?<={re.escape(EDIT_KEY)}:\n\n)(?: .*\n?)+"


def printable(text: str) -> str:
    """Return the text with control characters spelled out, so that it cannot drive a terminal."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def as_log(text: str) -> str:
    """Return the text printable and without colours. A progress bar may still redraw its line."""
    return "\r".join(map(printable, COLOUR.sub("", text).replace("\ufeff", "").split("\r")))


def wrapped(text: str, first: str = "", others: str = "", width: int = WIDTH) -> str:
    """Return the text broken at spaces only, with `first` and `others` before its lines."""
    wrapper = textwrap.TextWrapper(width, first, others, break_on_hyphens=False)
    wrapper.break_long_words = False
    return wrapper.fill(text)


def wants_colour(stream: TextIO) -> bool:
    is_capable = os.name != "nt" or "WT_SESSION" in os.environ
    is_wanted = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return stream.isatty() and is_capable and is_wanted


def emphasised(text: str, stream: TextIO) -> str:
    """Return one of torchwhy's reports with its headings and edits in colour, if that is wanted."""
    if not wants_colour(stream):
        return text
    text = re.sub(_EDIT, lambda found: coloured_edit(found[0], indent="    "), text)
    return re.sub(_HEADING, "\x1b[1;36m\\g<0>\x1b[0m", text, flags=re.MULTILINE)


def coloured_edit(edit: str, indent: str = "") -> str:
    """Return a diff with its `-` lines in red and its `+` lines in green."""
    edit = re.sub(rf"(?m)^{indent}-.*", "\x1b[31m\\g<0>\x1b[0m", edit)
    return re.sub(rf"(?m)^{indent}\+.*", "\x1b[32m\\g<0>\x1b[0m", edit)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
