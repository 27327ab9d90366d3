"""The browser's index of pages: every address, and the words of what the lookup does not search."""

import re
from html import unescape

from torchwhy.compact_json import compact_json

_HEADING = re.compile(r"<h[1-3]\b([^>]*)>(.*?)</h[1-3]>", re.DOTALL)
_ID = re.compile(r'\bid="([^"]*)"')
_TAG = re.compile(r"<[^>]*>")
# theme/assets/lookup/pages.js splits what is typed in the same way.
_WORD = re.compile(r"[a-z0-9]+")


class PageIndex:
    def __init__(self) -> None:
        self._pages: dict[str, dict[str, object]] = {}

    def add(self, url: str, title: str, html: str) -> None:
        """Add a page. Only the text of `html` can be searched for."""
        _, *parts = _HEADING.split(html)
        sections = [
            {
                "anchor": "".join(_ID.findall(attributes)),
                "heading": _text(heading),
                "words": " ".join(sorted(set(_WORD.findall(_text(body).lower())))),
            }
            for attributes, heading, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True)
        ]
        self._pages[url] = {"url": url, "title": _text(title), "sections": sections}

    def as_json(self) -> bytes:
        return compact_json(list(self._pages.values()))


def _text(html: str) -> str:
    return " ".join(unescape(_TAG.sub("", html)).replace("¶", "").split())
