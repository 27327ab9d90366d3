"""Finds the names of torch and torchvision that a release lacks."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from torchwhy.lookup.bundle import indexes
from torchwhy.lookup.core.names.missing_name import MissingName
from torchwhy.lookup.core.names.name_index import TENSOR, ModuleNames
from torchwhy.lookup.core.names.name_report import NameReport, report_on
from torchwhy.lookup.explain import explain
from torchwhy.scan.program import Place, Program

_TOO_OLD, _GONE = "torch-name-missing#too-old", "torch-name-missing#gone"
_PACKAGES = ("torch", "torchvision")
# What these hold depends on the build, or on the packages that the program has imported.
_NOT_FIXED = ("torch._C", "torch.ops", "torch.classes", "torch.version", "torch.xpu", TENSOR)
# Other companies' packages add their devices to torch.
_DEVICES = ("npu", "hpu", "mlu", "musa", "xla", "gcu", "sdaa", "supa", "dml", "vulkan", "neuron")


@dataclass(frozen=True, kw_only=True)
class Lack:
    """A name that the release does not have."""

    message: str
    # The section, as `slug#id`, that says what to write.
    section: str


def missing_names(
    program: Program, release: str
) -> Iterator[tuple[Place[ast.stmt | ast.expr], Lack]]:
    """A name that is imported is reported there, and not again at each use."""
    own = tuple(f"{path}." for path in program.assigned_paths())
    imported = set()
    for statement, path, is_module in _imports(program):
        if lack := _first_lack(path, is_module, release):
            imported.add(lack)
            if not statement.is_guarded:
                yield statement, lack
    for place in program.unguarded(ast.Attribute):
        is_whole = not isinstance(place.parent, ast.Attribute)
        if is_whole and isinstance(place.node.ctx, ast.Load):
            path = place.scope.path_of(place.node)
            lack = _first_lack(path, False, release) if path.startswith(_PACKAGES) else None
            if lack and lack not in imported and not f"{path}.".startswith(own):
                yield place, lack


def _imports(program: Program) -> Iterator[tuple[Place[ast.stmt], str, bool]]:
    """Each import, with the path that it needs and whether that must be a module."""
    for plain in program.all(ast.Import):
        yield from ((plain, alias.name, True) for alias in plain.node.names)
    for place in program.all(ast.ImportFrom):
        module = "" if place.node.level else place.node.module or ""
        for alias in place.node.names if module else ():
            is_all = alias.name == "*"
            yield place, module if is_all else f"{module}.{alias.name}", is_all


@cache
def _first_lack(path: str, is_module: bool, release: str) -> Lack | None:
    """The first part of the path that the release lacks. Only modules have recorded names."""
    parent, *names = path.split(".")
    if parent not in _PACKAGES or (names and names[0] in _DEVICES):
        return None
    for name in names:
        module = _module(parent)
        if module is None or parent in _NOT_FIXED or name.startswith("__"):
            return None
        known = module.names.get(name) or module.no_name
        if known and release in known.lacked_by.split():
            sought_as = "module" if is_module or _module(f"{parent}.{name}") else "attribute"
            missing = MissingName(sought_as=sought_as, module=parent, name=name)
            report = report_on(missing, indexes().names)
            return _lack(report) if report else None
        parent = f"{parent}.{name}"
    return None


@cache
def _module(path: str) -> ModuleNames | None:
    return indexes().names.module(path)


def _lack(report: NameReport) -> Lack:
    """The lack, with the section that the lookup gives for the error that the name would raise."""
    section = _TOO_OLD if report.is_current else _GONE
    found = explain(f"import torch\n{report.message}")
    for match in found.matches[:1] if found.confident else ():
        # Where the general page lists several causes, we know more: the release lacks the name.
        if match.causes and (match.anchor or not section.startswith(f"{match.slug}#")):
            section = f"{match.slug}#{match.causes[0].anchor}"
    # A page that says what replaces the name knows better than a guess from its spelling.
    is_explained = report.found == "removed" and section != _GONE
    return Lack(message=report.fact if is_explained else report.diagnosis, section=section)
