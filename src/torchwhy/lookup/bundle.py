"""Finds the indexes and the answers: in the installed package, or from the checkout's own pages."""

import contextlib
import json
import os
import zlib
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from torchwhy.locations import cache_dir

if TYPE_CHECKING:
    from torchwhy.lookup.core.indexes import Indexes
    from torchwhy.pages.answers import Answer

_PACKAGE = Path(__file__).resolve().parents[1]


class InstalledBundle:
    """What the wheel carries."""

    # The folder with each answer's Markdown, by topic.
    pages = _PACKAGE / "lookup" / "bundled"

    def load(self, part: str) -> Any:
        return json.loads((self.pages / f"{part}.json").read_bytes())

    def markdown(self, path: Path) -> str:
        """The answer with its title, and its includes filled in."""
        return path.read_text(encoding="utf-8")


class CheckoutBundle:
    """Builds each part when it is first needed, and caches it until a source changes."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self.pages = root / "docs" / "answers"
        self._built: dict[str, bytes] = {"site_url": b'""'}
        self._cache = cache_dir() / "lookup" / f"{zlib.crc32(os.fsencode(root)):08x}"
        self._state = _state(root)

    def load(self, part: str) -> Any:
        if part not in self._built:
            with contextlib.suppress(OSError, ValueError):
                return json.loads(self._cached(part).read_bytes())
            self._build(part.partition("/")[0])
        return json.loads(self._built[part])

    def markdown(self, path: Path) -> str:
        from torchwhy.pages.answers import as_answer, expanded_markdown
        from torchwhy.pages.reading import read_page

        return expanded_markdown(as_answer(read_page(path, self._root)))

    def _cached(self, part: str) -> Path:
        # The state is in the name, so a part made of older pages can never be taken for this one.
        return self._cache / f"{part}-{self._state}.json"

    @cached_property
    def _answers(self) -> list["Answer"]:
        from torchwhy.pages.answers import read_answers

        return read_answers(self._root)

    def _build(self, group: str) -> None:
        from torchwhy.lookup.index.build import build_group
        from torchwhy.storage import write_atomically

        parts = build_group(group, [] if group == "names" else self._answers, self._root)
        self._built |= parts
        with contextlib.suppress(OSError):
            for part, content in parts.items():
                for stale in self._cache.glob(f"{part}-*.json"):
                    stale.unlink(missing_ok=True)
                write_atomically(self._cached(part), content, durable=False)


def _state(root: Path) -> str:
    """A checksum that changes with any file that the indexes are made from."""
    sources = [root / name for name in ("docs/answers", "search", "snippets", "evidence/history")]
    sources += [_PACKAGE / name for name in ("lookup", "pages", "history")]
    files = [
        os.path.join(folder, name)
        for source in sources
        for folder, _, names in os.walk(source)
        for name in names
        if not name.startswith(".") and not name.endswith(".pyc")
    ]
    # It names the current release, which chooses each section's fix.
    files += map(str, root.glob("environments.toml"))
    entries = [(file, (status := os.stat(file)).st_mtime_ns, status.st_size) for file in files]
    listing = repr(sorted(entries)).encode()
    return f"{zlib.crc32(listing):08x}{zlib.adler32(listing):08x}"


@cache
def bundle() -> InstalledBundle | CheckoutBundle:
    root = _PACKAGE.parents[1]
    is_checkout = (root / "docs" / "answers").is_dir() and _PACKAGE.parent.name == "src"
    return CheckoutBundle(root) if is_checkout else InstalledBundle()


def indexes() -> "Indexes":
    return _indexes(os.environ.get("TORCHWHY_SITE_URL", ""))


@cache
def _indexes(site_url: str) -> "Indexes":
    from torchwhy.lookup.core.indexes import Indexes  # `show` reads a page without them

    found = bundle()
    return Indexes(found.load, site_url or found.load("site_url"), found.pages.as_posix())
