"""The rules for arguments that were removed."""

import ast
import re

from torchwhy.scan.program import Place, Program
from torchwhy.scan.rule import Sightings, keyword, method_name, receiver, rule

_SCHEDULER = re.compile(r"torch\.optim\.(?:lr_scheduler\.\w+|swa_utils\.SWALR)")
_BASE_SCHEDULER = re.compile(r"torch\.optim\.lr_scheduler\._?LRScheduler")
_BASE_SAMPLER = re.compile(r"torch\.utils\.data\.(?:sampler\.)?Sampler")


@rule("scheduler-verbose-removed#own-call", since="2.7")
def scheduler_verbose(program: Program) -> Sightings:
    for place in program.unguarded(ast.Call):
        if keyword(place.node, "verbose"):
            path = place.scope.path_of(place.node.func)
            if _SCHEDULER.fullmatch(path):
                yield place, f"{path.rpartition('.')[2]} takes no `verbose` since PyTorch 2.7."


@rule("scheduler-verbose-removed#subclass", since="2.7")
def scheduler_subclass_verbose(program: Program) -> Sightings:
    for place in program.unguarded(ast.Call):
        base, call = _base_that_is_initialized(place), place.node
        is_third = _BASE_SCHEDULER.fullmatch(base) and len(call.args) == 3
        if is_third or (_SCHEDULER.fullmatch(base) and keyword(call, "verbose")):
            yield place, "A scheduler's `__init__` takes no `verbose` since PyTorch 2.7."


@rule("custom-sampler#data-source", since="2.10")
def sampler_data_source(program: Program) -> Sightings:
    for place in program.unguarded(ast.Call):
        call = place.node
        is_given = any(not isinstance(each, ast.Starred) for each in call.args)
        is_given = is_given or bool(keyword(call, "data_source"))
        if is_given and _BASE_SAMPLER.fullmatch(_base_that_is_initialized(place)):
            yield place, "`Sampler.__init__` takes no argument since PyTorch 2.10."


def _base_that_is_initialized(place: Place[ast.Call]) -> str:
    """For `super().__init__(...)` in a class that has one base: the path of that base."""
    call, owner = place.node, place.scope.parent
    if method_name(call) != "__init__" or not (owner and isinstance(owner.node, ast.ClassDef)):
        return ""
    target, bases = receiver(call), owner.node.bases
    is_super = isinstance(target, ast.Call) and getattr(target.func, "id", "") == "super"
    if not is_super or len(bases) != 1:
        return ""
    return owner.path_of(bases[0].value if isinstance(bases[0], ast.Subscript) else bases[0])


@rule("variable-and-volatile#retain-variables")
def retain_variables(program: Program) -> Sightings:
    for place in program.unguarded(ast.Call):
        if method_name(place.node) == "backward" and keyword(place.node, "retain_variables"):
            yield place, "`backward` no longer takes `retain_variables`."


RULES = (scheduler_verbose, scheduler_subclass_verbose, sampler_data_source, retain_variables)
