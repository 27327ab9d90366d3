"""The files of `evidence/history/`: a line of JSON for the format, and then one for each entry."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

from torchwhy.errors import UsageError
from torchwhy.locations import shown_path
from torchwhy.release_numbers import release_key
from torchwhy.storage import write_atomically

FORMAT_VERSION = 2
# Format 1 differs only in that no run is marked `repeated`.
_READABLE_FORMATS = (1, FORMAT_VERSION)
Entry = TypeVar("Entry")


def history_dir(root: Path) -> Path:
    return root / "evidence" / "history"


def joined(releases: Iterable[str]) -> str:
    return " ".join(sorted(releases, key=release_key))


def read_entries(path: Path, parse: Callable[[Any], Entry]) -> list[Entry]:
    """Returns a file's entries; a missing file has none. Raises UsageError for a damaged one.

    `parse` raises ValueError, TypeError or KeyError for a bad entry.
    """
    number = 1
    try:
        first, *lines = path.read_bytes().decode("utf-8-sig").rstrip().split("\n")
        header = json.loads(first)
        if header["format"] not in _READABLE_FORMATS:
            raise ValueError(f"its format is {header['format']!r}; upgrade torchwhy")
        entries = []
        for number, line in enumerate(lines, 2):  # noqa: B007 (the error names it)
            entries.append(parse(json.loads(line)))
        if len(entries) != header["entries"]:
            raise ValueError(f"it has {len(entries)} of its {header['entries']} entries")
        return entries
    except FileNotFoundError:
        return []
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        cause = f"the field {error} is missing" if isinstance(error, KeyError) else error
        advice = "Restore it from git, or remove it and run `make history`."
        raise UsageError(f"{shown_path(path)}:{number} is damaged: {cause}. {advice}") from None


def write_entries(path: Path, entries: list[dict[str, Any]]) -> None:
    lines = [{"format": FORMAT_VERSION, "entries": len(entries)}, *entries]
    text = "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)
    write_atomically(path, text.encode())
