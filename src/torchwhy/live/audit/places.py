"""The reader's own line, among the frames that are running."""

from __future__ import annotations

import functools
import linecache
import os
import sys
from types import FrameType
from typing import NamedTuple

from ..facts.frames import is_torchs, library_of, place

_OURS = os.path.dirname(os.path.dirname(os.path.abspath(__file__))) + os.sep
_library = functools.lru_cache(None)(library_of)


class Place(NamedTuple):
    path: str
    line: int
    # Whether that line calls PyTorch itself, and not through a library such as Transformers.
    is_direct: bool = True

    @property
    def code(self) -> str:
        return linecache.getline(self.path, self.line)

    def __str__(self) -> str:
        return place(self.path, self.line, "")


def is_ours(filename: str) -> bool:
    return filename.startswith(_OURS)


def is_readers(owner: type) -> bool:
    """This returns whether a class is written in the reader's code, and not in a library."""
    file = getattr(sys.modules.get(owner.__module__), "__file__", None)
    return not owner.__module__.startswith("torch.") and not (file and _library(file))


def current_place() -> Place:
    """This returns the reader's innermost line. With none, it is the line of a library's."""
    frame: FrameType | None = sys._getframe(1)
    in_library = None
    while frame:
        path = frame.f_code.co_filename
        library = _library(path)
        if not (library or is_torchs(frame)):
            return Place(path, frame.f_lineno, is_direct=in_library is None)
        if in_library is None and library not in ("", "python", "torch"):
            in_library = Place(path, frame.f_lineno, is_direct=False)
        frame = frame.f_back
    return in_library or Place("", 0, is_direct=False)
