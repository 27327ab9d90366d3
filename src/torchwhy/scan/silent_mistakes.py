"""The rules for mistakes that raise nothing, where the source alone proves them."""

import ast
import re
from functools import lru_cache
from itertools import pairwise

from torchwhy.scan.program import Place, Program, Scope
from torchwhy.scan.rule import Rule, Sightings, keyword, method_name, receiver, rule

_MAKES_A_TENSOR = re.compile(
    r"torch\.(?:(?:as_)?tensor|from_numpy|(?:zeros|ones|empty|full|rand|randn|randint)(?:_like)?"
    r"|arange|linspace|eye|randperm|cat|stack|(?:Float|Long|Double|Int|Byte|Bool)?Tensor)"
)
_MAKES_A_MODULE = re.compile(r"torch\.nn\.(?!Parameter|Buffer|Uninitialized)[A-Z]\w*")
_MOVES = ("to", "cuda", "cpu")
# A model has these too, and there they work in place.
_CASTS = ("float", "half", "double", "bfloat16")
# Each returns a new tensor, and no other common type has a method of its name.
_ONLY_OF_TENSORS = ("clamp", "masked_fill", "permute", "unsqueeze", "contiguous")
_OF_TENSORS = (*_ONLY_OF_TENSORS, "long", "view", "reshape", "squeeze", "flatten", "transpose")


@rule("module-to-vs-tensor-to#what-goes-wrong")
def move_not_assigned(program: Program) -> Sightings:
    for place, name, method in _dropped_results(program):
        if method in _MOVES and _is_tensor(name, place.scope):
            yield place, f"`{name.id}.{method}(...)` returns a copy, and leaves `{name.id}` behind."


@rule("in-place-operations#not-assigned")
def result_not_assigned(program: Program) -> Sightings:
    for place, name, method in _dropped_results(program):
        is_known = method in (*_CASTS, *_OF_TENSORS) and _is_tensor(name, place.scope)
        if is_known or method in _ONLY_OF_TENSORS:
            sentence = f"`.{method}(...)` returns a new tensor, and nothing keeps it."
            yield place, f"{sentence} `{name.id}` stays as it was."


@lru_cache(maxsize=1)  # two rules ask, one after the other
def _dropped_results(program: Program) -> list[tuple[Place[ast.Expr], ast.Name, str]]:
    """Each statement such as `x.clamp(0).float()` whose `x` is read further down."""
    last_read: dict[tuple[Scope, str], tuple[int, int]] = {}
    for read in program.all(ast.Name):
        if isinstance(read.node.ctx, ast.Load):
            key = read.scope, read.node.id
            last_read[key] = max(last_read.get(key, (0, 0)), (read.tree, read.node.lineno))
    found = []
    for place in program.unguarded(ast.Expr):
        name, body = _start_of(place.node.value), getattr(place.parent, "body", [])
        # A notebook shows the value of a cell's last line.
        is_shown = isinstance(place.parent, ast.Module) and place.node is body[-1]
        if isinstance(name, ast.Name) and not is_shown:
            end = place.tree, place.node.end_lineno or 0
            if last_read.get((place.scope, name.id), end) > end:
                found.append((place, name, method_name(place.node.value)))
    return found


def _start_of(node: ast.expr) -> ast.expr:
    """`x` for `x.clamp(0).float()`."""
    while method_name(node) in (*_MOVES, *_CASTS, *_OF_TENSORS):
        node = receiver(node)
    return node


def _is_tensor(name: ast.Name, scope: Scope) -> bool:
    return _is_only_made_by(_MAKES_A_TENSOR, name, scope)


def _is_only_made_by(makers: re.Pattern[str], name: ast.Name, scope: Scope) -> bool:
    starts = [_start_of(value) for value in scope.values_of(name)]
    others = [each for each in starts if getattr(each, "id", "") != name.id]
    return bool(others) and all(
        isinstance(each, ast.Call) and makers.fullmatch(scope.path_of(each.func)) for each in others
    )


@rule("why-zero-grad#before-step")
def zero_grad_before_step(program: Program) -> Sightings:
    calls = {place.node: place for place in program.unguarded(ast.Expr)}
    clearing = (place for node, place in calls.items() if method_name(node.value) == "zero_grad")
    for parent in {place.parent for place in clearing}:
        for first, second in pairwise(getattr(parent, "body", [])):
            if first in calls and second in calls and _clears_then_steps(first.value, second.value):
                yield calls[first], "`zero_grad()` erases the gradients just before `step()`."


def _clears_then_steps(first: ast.expr, second: ast.expr) -> bool:
    if (method_name(first), method_name(second)) != ("zero_grad", "step"):
        return False
    has_closure = isinstance(second, ast.Call) and bool(second.args or second.keywords)
    return not has_closure and ast.dump(receiver(first)) == ast.dump(receiver(second))


@rule("freeze-layers#module-attribute")
def requires_grad_on_module(program: Program) -> Sightings:
    for place in program.unguarded(ast.Attribute):
        target, name = place.node, place.node.value
        is_set = target.attr == "requires_grad" and isinstance(target.ctx, ast.Store)
        if not (is_set and isinstance(name, ast.Name)):
            continue
        if _is_only_made_by(_MAKES_A_MODULE, name, place.scope):
            yield place, f"`{name.id}` is a module, so nothing reads its `requires_grad`."


@rule("variable-and-volatile#volatile")
def volatile(program: Program) -> Sightings:
    for place in program.unguarded(ast.Call):
        value = keyword(place.node, "volatile")
        is_on = value and not (isinstance(value, ast.Constant) and not value.value)
        if is_on and place.scope.path_of(place.node.func) == "torch.autograd.Variable":
            yield place, "`volatile` has no effect, so it does not turn gradients off."


RULES: tuple[Rule, ...] = (
    move_not_assigned,
    result_not_assigned,
    zero_grad_before_step,
    requires_grad_on_module,
    volatile,
)
