"""The site's Markdown as a notebook can show it: without tabs, boxes or links to files."""

import re
from urllib.parse import urljoin

# A code span comes first, so that `f[0](x)` is no link.
_LINK = re.compile(r"`[^`]*`|\[((?:`[^`]*`|[^\[\]`])+)\]\((?![a-z]+:)([^)\s]+)\)")
_SOURCE_FILE = re.compile(r"(?:(?:(?<=/)|^)index)?\.(?:md|py)(?=#|$)")
_BOX = re.compile(r'( *)(?:(?:!!!|\?\?\?\+?) +(\w+)|===\+?)(?: +"(.*)")? *')
_HEADING_ID = re.compile(r"^(#+ .*?) *\{[#.:][^}]*\} *$")


class Prose:
    """Collects the text between two code cells."""

    def __init__(self, page_url: str) -> None:
        self._page_url = page_url
        self._parts: list[str] = []
        self._lines: list[str] = []
        # The indentation of a box or list item that is not open in this cell.
        self._depth = 0

    def add_line(self, line: str) -> None:
        """Add a line of the page."""
        if line.strip():
            self._depth = min(self._depth, len(line) - len(line.lstrip(" ")))
        if box := _BOX.fullmatch(line):
            self._depth = len(box[1]) + 4
            self._lines.append(f"**{box[3] or box[2].capitalize()}**")
        else:
            self._lines.append(_HEADING_ID.sub(r"\1", line[self._depth :]))

    def add_block(self, markdown: str, indentation: int) -> None:
        """Add Markdown that stays as it is, in place of a fence with this indentation."""
        text = _LINK.sub(self._link, "\n".join(self._lines))
        self._parts += [text.strip("\n"), markdown]
        self._lines, self._depth = [], indentation

    def take(self) -> str:
        """Return what has been added since the last call."""
        self.add_block("", self._depth)
        parts, self._parts = self._parts, []
        return "\n\n".join(part for part in parts if part.strip())

    def _link(self, found: re.Match[str]) -> str:
        if found[1] is None:
            return found[0]
        if not self._page_url:
            return found[1]
        # A page's address is one folder deeper than its file.
        target = _SOURCE_FILE.sub(lambda end: "" if "index" in end[0] else "/", found[2])
        target = target if found[2].startswith("#") else f"../{target}"
        return f"[{found[1]}]({urljoin(self._page_url, target)})"
