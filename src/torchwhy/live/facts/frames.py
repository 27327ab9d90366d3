"""A frame of a traceback: whose code it is, its statement, and the values that this names."""

from __future__ import annotations

import ast
import functools
import glob
import linecache
import os
import re
import sys
from types import FrameType
from typing import Any, Iterator

from .objects import MISSING, attribute, entry, items

_LIBRARY = re.compile(r"[/\\](?:site|dist)-packages[/\\]+(\w+)")
_PYTHON = os.path.dirname(os.__file__) + os.sep
_OURS = os.path.abspath(os.path.join(__file__, "../../..")) + os.sep
_SCRIPTS = os.path.dirname(sys.executable) + os.sep
_MAX_CODE = 100


def library_of(filename: str) -> str:
    """This returns a package's name, `python`, or "" for the reader's own code."""
    found = _LIBRARY.findall(filename)
    if found:
        return str(found[-1])
    # `<string>` is a dataclass's method, for example, unless the program was given with `-c`.
    is_generated = filename.startswith(("<frozen", "<eval_with_key", "<decorator-gen")) or (
        filename == "<string>" and sys.argv[:1] != ["-c"]
    )
    # Such as bin/pytest or bin/torchrun.
    is_launcher = filename.startswith(_SCRIPTS) and not filename.endswith(".py")
    if is_generated or is_launcher or filename.startswith((_PYTHON, _OURS)):
        return "python"
    return _installed_package(filename)


@functools.lru_cache(None)
def _installed_package(filename: str) -> str:
    """This finds a package that pip put in another folder, as `--target` does, by pip's record."""
    for folder in (os.path.abspath(each) for each in sys.path if type(each) is str):
        if filename.startswith(folder + os.sep):
            inside = filename[len(folder) + 1 :].replace(os.sep, "/")
            for record in glob.glob(os.path.join(glob.escape(folder), "*.dist-info", "RECORD")):
                with open(record, encoding="utf-8", errors="replace") as file:
                    if any(line.startswith(inside + ",") for line in file):
                        return re.split("[/.]", inside)[0]
    return ""


def is_torchs(frame: FrameType) -> bool:
    """`library_of` misses a PyTorch that was built from source, which is not in site-packages."""
    return str(frame.f_globals.get("__name__")).startswith("torch.")


def place(filename: str, line: int, code: str) -> str:
    """This returns a text such as: train.py:41, `return self.head(h)`"""
    name = os.path.basename(filename)
    is_cell = "ipykernel_" in filename or name.startswith("<ipython-input")
    where = f"line {line} of a cell" if is_cell else f"{name}:{line}"
    where = f"line {line} of the timed code" if name.startswith("<timed ") else where
    code = code if len(code) <= _MAX_CODE else code[: _MAX_CODE - 3] + "..."
    return f"{where}, `{code}`" if code else where


class Frame:
    def __init__(self, frame: FrameType, line: int | None) -> None:
        self._frame, self._line = frame, line or 0
        self.filename, self.function = frame.f_code.co_filename, frame.f_code.co_name
        self.library = "torch" if is_torchs(frame) else library_of(self.filename)

    def local(self, name: str) -> Any:
        return self._frame.f_locals.get(name, MISSING)

    def variables(self) -> dict[str, Any]:
        return dict(self._frame.f_locals)

    @property
    def parameters(self) -> tuple[str, ...]:
        code = self._frame.f_code
        return code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]

    @property
    def code(self) -> str:
        return linecache.getline(self.filename, self._line).strip()

    @property
    def place(self) -> str:
        return place(self.filename, self._line, self.code)

    def named_values(self) -> dict[str, Any]:
        """This returns each name, `a.b` or `a["b"]` that the statement reads, with its value."""
        parts = _parts_at(self.filename, self._line)
        nodes = [node for part in parts for node in ast.walk(part)]
        # Seen from outside, a comprehension's or a lambda's variable is some other of that name.
        inner = {node.arg for node in nodes if isinstance(node, ast.arg)}
        for loop in (node for node in nodes if isinstance(node, ast.comprehension)):
            inner |= {name.id for name in ast.walk(loop.target) if isinstance(name, ast.Name)}
        if self.function in ("<listcomp>", "<dictcomp>", "<setcomp>", "<genexpr>", "<lambda>"):
            inner -= set(self._frame.f_code.co_varnames)
        return dict(pair for part in parts for pair in self._values_in(part, inner))

    @property
    def statement(self) -> list[ast.AST]:
        """These are all the nodes of the statement, which may span several lines."""
        return [node for part in _parts_at(self.filename, self._line) for node in ast.walk(part)]

    def loops(self) -> list[ast.For | ast.While]:
        """This returns the loops around the line in its own function, innermost first."""
        found: list[ast.For | ast.While] = []
        for node in _nested_at(self.filename, self._line):
            if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
                found = []
            elif isinstance(node, (ast.For, ast.While)) and node.body[0].lineno <= self._line:
                found.insert(0, node)
        return found

    def value(self, node: ast.AST) -> Any:
        """This returns a constant, a stored value or a list of them, or else MISSING."""
        if isinstance(node, ast.Constant):
            return node.value
        if isinstance(node, (ast.List, ast.Tuple)):
            return [self.value(each) for each in node.elts]
        return self._resolved(node, set())[1]

    def _values_in(self, node: ast.AST, hidden: set[str]) -> Iterator[tuple[str, Any]]:
        name, value = self._resolved(node, hidden)
        if value is not MISSING:
            yield name, value
            return
        if isinstance(node, ast.Assign):  # a plain target is only written
            parts = [*(t for t in node.targets if isinstance(t, ast.Subscript)), node.value]
            yield from (pair for part in parts for pair in self._values_in(part, hidden))
            return
        for child in ast.iter_child_nodes(node):
            yield from self._values_in(child, hidden)

    def _resolved(self, node: ast.AST, hidden: set[str]) -> tuple[str, Any]:
        if isinstance(node, ast.Name) and node.id not in hidden:
            code = self._frame.f_code
            is_local = node.id in (*code.co_varnames, *code.co_cellvars, *code.co_freevars)
            outer = MISSING if is_local else self._frame.f_globals.get(node.id, MISSING)
            return node.id, self._frame.f_locals.get(node.id, outer)
        if isinstance(node, ast.Attribute):
            name, owner = self._resolved(node.value, hidden)
            return f"{name}.{node.attr}", attribute(owner, node.attr)
        if isinstance(node, ast.Subscript):
            name, owner = self._resolved(node.value, hidden)
            # Python 3.8 wraps the key in an Index.
            index: Any = node.slice
            index = index.value if type(index).__name__ == "Index" else index
            key = index.value if isinstance(index, ast.Constant) else None
            if type(key) is int and key < len(items(owner, key + 1)):
                return f"{name}[{key}]", items(owner, key + 1)[key]
            if type(key) is str:
                return f"{name}[{key!r}]", entry(owner, key)
        return "", MISSING


def called_name(call: ast.Call) -> str:
    """This returns `cat` for both `cat(...)` and `torch.cat(...)`."""
    return str(getattr(call.func, "attr", getattr(call.func, "id", "")))


def identifiers(*roots: ast.AST) -> list[str]:
    """This returns the variables, attributes and keywords that the code names."""
    nodes = (node for root in roots for node in ast.walk(root))
    names = (getattr(node, field, None) for node in nodes for field in ("id", "attr", "arg"))
    return [name for name in names if name]


def _nested_at(filename: str, line: int) -> list[ast.AST]:
    """This returns the module, and the statements that hold that line, outermost first."""
    try:
        nested: list[ast.AST] = [ast.parse("".join(linecache.getlines(filename)))]
    except (SyntaxError, ValueError):
        return []
    while True:
        inner = [
            each
            for child in ast.iter_child_nodes(nested[-1])
            for each in (child, *(child.body if type(child).__name__ == "match_case" else ()))  # type: ignore[attr-defined]
            if isinstance(each, (ast.stmt, ast.ExceptHandler))
            and each.lineno <= line <= (each.end_lineno or 0)
        ]
        if len(inner) != 1:
            return nested
        nested.append(inner[0])


def _parts_at(filename: str, line: int) -> list[ast.AST]:
    """This returns that line's statement, or what the head of a `for`, `if` or `with` reads."""
    nested = _nested_at(filename, line)
    if not nested:
        return []
    node = nested[-1]
    if not hasattr(node, "body"):
        return [node]
    heads = [getattr(node, name, None) for name in ("test", "iter")]
    return [*filter(None, heads), *(item.context_expr for item in getattr(node, "items", ()))]
