"""The rules for files that `torch.load` refuses by default since PyTorch 2.6.

A file of tensors still loads. So these report a call only if the code shows that there is more.
"""

import ast
import re
from collections import Counter, OrderedDict
from collections.abc import Iterator
from functools import cache

from torchwhy.lookup.bundle import indexes
from torchwhy.lookup.core.names.name_index import TENSOR
from torchwhy.scan.later_uses import later_uses
from torchwhy.scan.program import Place, Program, Scope
from torchwhy.scan.rule import Sightings, method_name, rule

_MODEL_METHODS = ("eval", "train", "parameters", "named_parameters", "state_dict", "modules")
_PLAIN_TYPES = (OrderedDict, Counter, list, set, str, bytearray, int, float, complex)
_PARSES_OPTIONS = re.compile(r"parse_args|Namespace")
_ALLOWS_MORE = "TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"
_REFUSED = "Since PyTorch 2.6, that fails to load by default."


@rule("weights-only-load-failed#whole-model", since="2.6")
def load_whole_model(program: Program) -> Sightings:
    for place in _default_loads(program):
        if method := _model_method(place, program):
            sentence = f"`.{method}()` is called on what `torch.load` reads here, so the file"
            yield place, f"{sentence} holds a whole model. {_REFUSED}"


@rule("weights-only-load-failed#extra-class", since="2.6")
def load_other_object(program: Program) -> Sightings:
    for place in _default_loads(program):
        if not _model_method(place, program):
            sentence = _use_as_object(place, program) or _saved_object(place, program)
            if sentence:
                yield place, f"{sentence} {_REFUSED}"


def _default_loads(program: Program) -> list[Place[ast.Call]]:
    """Returns the calls with no `weights_only`, unless the file allows more in another way."""
    loads = [
        place
        for place in program.unguarded(ast.Call)
        if place.scope.path_of(place.node.func) == "torch.load" and len(place.node.args) < 3
        if all(each.arg in ("f", "map_location", "mmap") for each in place.node.keywords)
    ]
    return [] if not loads or _allows_more(program) else loads


def _allows_more(program: Program) -> bool:
    called = (place.scope.path_of(place.node.func) for place in program.all(ast.Call))
    return (
        any(path.endswith("safe_globals") for path in called)
        or "torch.load" in program.assigned_paths()
        or any(each.node.value == _ALLOWS_MORE for each in program.all(ast.Constant))
    )


def _model_method(load: Place[ast.Call], program: Program) -> str:
    used = (use.attr for use in later_uses(load, program) if isinstance(use, ast.Attribute))
    return next((name for name in used if name in _MODEL_METHODS), "")


def _use_as_object(load: Place[ast.Call], program: Program) -> str:
    for use in later_uses(load, program):
        if isinstance(use, ast.Attribute) and _is_of_an_object(use.attr):
            held = "an object that is no tensor or plain value"
            return (
                f"`.{use.attr}` is asked of what `torch.load` reads here, so the file holds {held}."
            )
        if isinstance(use, ast.Call) and load.scope.path_of(use.func) == "torch.from_numpy":
            return "`from_numpy` is given what `torch.load` reads here, so the file holds an array."
    return ""


def _saved_object(load: Place[ast.Call], program: Program) -> str:
    """Says which object this same file puts into the checkpoint that the call reads."""
    read = _keys_read(load, program)
    for place, path in _checkpoints(program):
        entries = zip(place.node.keys, place.node.values, strict=True)
        saved = {key.value: value for key, value in entries if isinstance(key, ast.Constant)}
        is_same_path = path and load.node.args and ast.dump(path) == ast.dump(load.node.args[0])
        # One key, such as "model", is also in the checkpoints of other programs.
        if is_same_path or len(read & saved.keys()) > 1:
            for value in saved.values():
                if isinstance(value, ast.Name) and _is_object(value, place.scope, program):
                    held = f"`{value.id}`, which is no tensor or plain value"
                    return f"This file saves a checkpoint with {held}."
    return ""


def _checkpoints(program: Program) -> Iterator[tuple[Place[ast.Dict], ast.expr | None]]:
    """Yields each dictionary that is saved or holds a `state_dict()`, with its path if known."""
    for place in program.all(ast.Dict):
        call = place.parent
        if isinstance(call, ast.Call) and place.scope.path_of(call.func) == "torch.save":
            yield place, call.args[1] if len(call.args) > 1 else None
        elif any(method_name(value) == "state_dict" for value in place.node.values):
            yield place, None


def _keys_read(load: Place[ast.Call], program: Program) -> set[object]:
    """Returns the keys that are looked up, below the call, in the name that it is assigned to."""
    targets = load.parent.targets if isinstance(load.parent, ast.Assign) else []
    names = {target.id for target in targets if isinstance(target, ast.Name)}

    def position(place: Place[ast.expr]) -> tuple[int, int]:
        return place.tree, place.node.lineno

    def is_below(place: Place[ast.expr], name: ast.expr) -> bool:
        is_ours = place.scope is load.scope and getattr(name, "id", "") in names
        return is_ours and position(place) > position(load)

    stored = (each for each in program.all(ast.Name) if isinstance(each.node.ctx, ast.Store))
    rebound = [position(each) for each in stored if is_below(each, each.node)]
    return {
        place.node.slice.value
        for place in program.all(ast.Subscript)
        if is_below(place, place.node.value) and isinstance(place.node.slice, ast.Constant)
        if all(position(place) <= end for end in rebound)
    }


def _is_object(name: ast.Name, scope: Scope, program: Program) -> bool:
    values = scope.values_of(name)
    if values and all(_PARSES_OPTIONS.fullmatch(method_name(value)) for value in values):
        return True
    # With a second binding, as after `args = vars(args)`, its attributes prove nothing.
    return len(scope.lookup(name.id)) == 1 and any(
        each.scope is scope
        and getattr(each.node.value, "id", "") == name.id
        and _is_of_an_object(each.node.attr)
        for each in program.unguarded(ast.Attribute)
    )


def _is_of_an_object(attribute: str) -> bool:
    return not attribute.startswith("_") and attribute not in _plain_attributes()


@cache
def _plain_attributes() -> frozenset[str]:
    """Returns the attributes of all that loads by default."""
    tensor = indexes().names.module(TENSOR)
    return frozenset(tensor.names if tensor else ()).union(*map(dir, _PLAIN_TYPES))


RULES = (load_whole_model, load_other_object)
