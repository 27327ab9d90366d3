"""Which parameters can get a gradient."""

from __future__ import annotations

import ast
from typing import Any, Iterator

from ..describing import some
from ..fact import Fact, explained_at, rule
from ..failure import Failure
from ..frames import called_name
from ..loops import LIGHTNING
from ..models import children, named_layers, names_in_code, stored, walk
from ..objects import attribute, entries, fields, is_module, items, of_tensor, tensors_in, type_name

ALL_FROZEN = explained_at("does-not-require-grad#all-frozen", "empty-parameter-list#filter")
FROZEN_ADAPTER = explained_at("does-not-require-grad#frozen-adapter", "empty-parameter-list#filter")
PLAIN_LIST = explained_at("empty-parameter-list#plain-list")
GRADIENTS_OFF = explained_at("does-not-require-grad#gradients-off")
SECOND_BACKWARD = explained_at("backward-twice#two-losses")
CARRIED = explained_at("backward-twice#carried-tensor")

_FROZEN_ADAPTER = "PeftModel.from_pretrained freezes an adapter, unless it gets is_trainable=True."
_MAX_MODELS = 3
_STEPS_WITHOUT_GRADIENTS = ("validation_step", "test_step", "predict_step")


@rule
def frozen(failure: Failure) -> Iterator[Fact]:
    if not failure.says("does not require grad", "empty parameter list"):
        return
    facts, trainable, total = [], 0, 0
    for name, model in list(failure.models.items())[:_MAX_MODELS]:
        parameters = stored(model)
        free = [key for key, tensor in parameters.items() if of_tensor(tensor, "requires_grad")]
        trainable, total = trainable + len(free), total + len(parameters)
        count = f"{name}'s {len(parameters)} parameter tensors"
        if parameters and not free:
            facts.append(Fact(f"All of {count} are frozen."))
            if type_name(model).startswith("PeftModel"):
                facts.append(Fact(_FROZEN_ADAPTER, FROZEN_ADAPTER if _only_infers(model) else None))
        elif len(free) < len(parameters):
            facts.append(Fact(f"Of {count}, only these are not frozen: {some(free)}."))
            facts += _unused(model, free)
        elif parameters:
            facts.append(Fact(f"None of {count} is frozen."))
        for path, module in walk(model, name):
            for key, value in fields(module).items():
                held = [*items(value, 5), *entries(value, 5).values()]
                if not key.startswith("_") and any(map(is_module, held)):
                    plain = (
                        "is a plain container of layers, so their parameters are not registered."
                    )
                    facts.append(Fact(f"{path}.{key} {plain}", PLAIN_LIST))
    if trainable:  # the loss may come from another model
        facts = [Fact(f.sentence) if f.cause is FROZEN_ADAPTER else f for f in facts]
    if total and not trainable and not any(fact.cause is FROZEN_ADAPTER for fact in facts):
        facts[0] = Fact(facts[0].sentence, ALL_FROZEN)
    elif total and trainable == total and len(failure.models) <= _MAX_MODELS:
        facts.append(Fact("", rules_out=(ALL_FROZEN,)))
    yield from facts


def _only_infers(model: Any) -> bool:
    configs = [entries(attribute(module, "peft_config")) for _, module in walk(model)]
    modes = [attribute(each, "inference_mode") for found in configs for each in found.values()]
    return bool(modes) and all(mode is True for mode in modes)


def _unused(model: Any, free: list[str]) -> list[Fact]:
    """This finds a new head under a name that the model does not know: a ResNet's `classifier`."""
    layers = {key.partition(".")[0] for key in free}
    named = named_layers(model)
    # If the class names none of its layers, it reaches them in some other way.
    if layers & named or not named:
        return []
    sentence = f"{type_name(model)}'s code never names {some(sorted(layers))}"
    return [
        Fact(f"{sentence}. The last layer that it does name is {_last(model, named)}.", ALL_FROZEN)
    ]


def _last(model: Any, named: set[str]) -> str:
    return [name for name in children(model) if name in named][-1]


@rule
def lightning_steps(failure: Failure) -> Iterator[Fact]:
    """Lightning turns gradients off, and calls `backward`, in code that the reader does not see."""
    theirs = [frame for frame in failure.frames if frame.library in LIGHTNING]
    steps = [f.function for f in failure.own_frames if f.function in _STEPS_WITHOUT_GRADIENTS]
    if theirs and steps and failure.says("does not require grad"):
        yield Fact(f"Lightning runs {steps[0]} with gradients off.", GRADIENTS_OFF)
    elif theirs and theirs[-1].function == "backward" and failure.says("a second time"):
        model = theirs[-1].local("self")
        if "backward" in names_in_code(model, "training_step"):
            sentence = f"{type_name(model)}.training_step calls backward, and then Lightning does."
            yield Fact(sentence, SECOND_BACKWARD)


@rule
def carried(failure: Failure) -> Iterator[Fact]:
    """This finds `out, h = rnn(x, h)` or `total += loss`, in a loop that never resets the name."""
    if not (failure.says("a second time") and failure.own_frames):
        return
    frame = failure.own_frames[-1]
    for loop in frame.loops()[:1]:
        nodes = list(ast.walk(loop))
        calls = [called_name(node) for node in nodes if isinstance(node, ast.Call)]
        if calls.count("backward") != 1 or "detach_" in calls:
            return
        written = [n.id for n in nodes if isinstance(n, ast.Name) and type(n.ctx) is ast.Store]
        for name in _fed_back(nodes, set(failure.values)):
            tensors = [tensor for _, tensor in tensors_in("", frame.local(name))]
            if written.count(name) == 1 and any(of_tensor(t, "grad_fn") for t in tensors):
                sentence = f"Each round of the loop computes {name} from the last round's {name}"
                yield Fact(f"{sentence}, which still has that round's graph.", CARRIED)


def _fed_back(nodes: list[ast.AST], losses: set[str]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.AugAssign):
            yield from _variables(node.target) & losses
        elif isinstance(node, ast.Assign):
            names = _variables(node.targets[0])
            if isinstance(node.value, ast.Call) and isinstance(node.targets[0], ast.Tuple):
                given = [*node.value.args, *(each.value for each in node.value.keywords)]
                yield from sorted(names & set().union(*map(_variables, given)))
            elif isinstance(node.value, ast.BinOp):  # a sum that is only logged does no harm
                yield from names & losses & _variables(node.value.left)


def _variables(node: ast.AST) -> set[str]:
    """This returns the names in `h` or `(h, c)`, and none for `h.detach()`."""
    if isinstance(node, (ast.Tuple, ast.List)):
        return set().union(*map(_variables, node.elts))
    return {node.id} if isinstance(node, ast.Name) else set()
