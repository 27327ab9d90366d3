"""Finds Python files and notebooks, and parses them."""

import ast
import importlib.util
import json
import os
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from torchwhy.errors import UsageError

_MAX_BYTES = {".py": 5_000_000, ".ipynb": 200_000_000}
_NOT_THE_READERS = ("site-packages", "node_modules", "__pycache__")
# IPython's own lines, such as `%time`, `!pip install` and `files = !ls`.
_MAGIC = re.compile(r"^([ \t]*)(?:\w+ *= *)?[%!][%a-zA-Z./].*", re.MULTILINE)
_PYTHON_CELL_MAGICS = ("%%time", "%%capture")


class Unreadable(Exception):
    """A file, or a cell, that is not Python as this interpreter reads it."""


@dataclass(frozen=True, kw_only=True)
class Cell:
    """A notebook's cell of code, or the whole of a Python file."""

    # Its place in the notebook, from 1. It is None for a Python file.
    number: int | None
    text: str


def source_files(paths: Sequence[Path]) -> list[Path]:
    """The given files, and the sources under the given folders, each once."""
    found: dict[str, Path] = {}
    for path in paths:
        if not path.exists():
            raise UsageError(f"{path}: no such file or folder")
        for file in _sources_under(path) if path.is_dir() else [path]:
            found.setdefault(os.path.realpath(file), file)
    return list(found.values())


def _sources_under(top: Path) -> list[Path]:
    """A folder that cannot be listed is among them, so that the reader is told of it."""
    found: list[Path] = []
    for folder, folders, names in os.walk(top, onerror=lambda e: found.append(Path(e.filename))):
        folders[:] = sorted(name for name in folders if _is_the_readers(Path(folder, name)))
        files = (Path(folder, name) for name in sorted(names))
        found.extend(file for file in files if is_source(file) and os.path.isfile(file))
    return found


def is_source(path: Path) -> bool:
    return path.suffix.lower() in _MAX_BYTES


def _is_the_readers(folder: Path) -> bool:
    # `Path.exists` raises in a folder that we may not enter.
    is_environment = any(os.path.exists(folder / name) for name in ("pyvenv.cfg", "conda-meta"))
    return not (is_environment or folder.name.startswith(".") or folder.name in _NOT_THE_READERS)


def read_cells(path: Path) -> list[Cell]:
    """The file's code. A file that never names torch has none for us."""
    kind = path.suffix.lower()
    limit = _MAX_BYTES.get(kind, _MAX_BYTES[".py"])
    try:
        if path.stat().st_size > limit:
            raise Unreadable(f"it is over the limit of {limit // 10**6} MB")
        content = path.read_bytes()
        if kind == ".ipynb":
            cells = _notebook_cells(content)
        else:
            cells = [Cell(number=None, text=importlib.util.decode_source(content))]
    except OSError as error:
        raise Unreadable(error.strerror) from None
    except (ValueError, SyntaxError, LookupError, RecursionError) as error:
        raise Unreadable(str(error)) from None
    return cells if any("torch" in cell.text or "\0" in cell.text for cell in cells) else []


def _notebook_cells(content: bytes) -> list[Cell]:
    try:
        cells = enumerate(json.loads(content)["cells"], 1)
        code = {n: "".join(cell["source"]) for n, cell in cells if cell["cell_type"] == "code"}
    except (KeyError, TypeError):
        raise Unreadable("it is not a notebook of format 4") from None
    return [
        Cell(number=number, text=_MAGIC.sub(r"\1pass", text))
        for number, text in code.items()
        if not text.startswith("%%") or text.startswith(_PYTHON_CELL_MAGICS)
    ]


def parse(cell: Cell) -> ast.Module:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # such as those about escapes in strings
            return ast.parse(cell.text)
    except SyntaxError as error:
        where = f"line {error.lineno}: " if error.lineno else ""
        raise Unreadable(f"{where}{error.msg}") from None
    except (ValueError, RecursionError, MemoryError) as error:
        raise Unreadable(str(error) or "it is nested too deeply") from None
