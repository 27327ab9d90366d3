"""A `load_state_dict` that loaded nothing."""

from __future__ import annotations

from typing import Any

from ..check import Check, Rule
from ..events import Pass
from ..notes import Notes
from ..places import Place, current_place
from ..tensors import fingerprint, is_plain, layers_of, own_parameters

NOTHING_LOADED = Rule("nothing-loaded", "state-dict-wrapper-prefix#wrong-advice-pass-strictfalse")
NOT_A_COPY = Rule("state-dict-not-copied", "early-stopping#not-a-copy")


class Checkpoints(Check):
    """A program may try several prefixes, so this waits until a model runs."""

    subject = "what load_state_dict loads"

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        # Each with the ids of its module's tensors.
        self._waiting: list[tuple[set[int], Rule, Place, str]] = []
        # At a module's last `state_dict()`: the steps so far and, before any, its fingerprints.
        self._taken: Notes[tuple[int, list[float] | None]] = Notes()
        # How many modules have given their state.
        self._sources = 0

    def state_taken(self, module: Any) -> None:
        steps = self.program.steps
        is_wanted = not steps and current_place().is_direct
        self._sources += module not in self._taken
        self._taken[module] = (steps, _fingerprints(module) if is_wanted else None)

    def state_loaded(self, module: Any, state: Any, assigns: bool) -> None:
        place = current_place()
        if not place.is_direct:
            return  # a library loads a large checkpoint in parts
        self.has_looked = True
        # `state_dict()` would run hooks, and under FSDP wait for the other ranks.
        own = dict(module.named_parameters(remove_duplicate=False))
        own.update(module.named_buffers(remove_duplicate=False))
        ids, name = set(map(id, own.values())), type(module).__name__
        if not own or any(_renames_keys(each) for each in layers_of(module)):
            return
        matched = [key for key in own if key in state]
        if not matched:
            example = f"Its first key is {next(iter(state))!r}" if state else "It is empty"
            message = f"Nothing was loaded, because no key of the checkpoint is in {name}."
            message += f" {example}, and the model's first key is {next(iter(own))!r}."
            self._waiting.append((ids, NOTHING_LOADED, place, message))
        elif not assigns and all(_is_same_memory(own[key], state[key]) for key in matched):
            # That is sound if the tensors were filled in place, as a distributed checkpoint's are.
            message = f"Nothing was loaded, because the dictionary holds {name}'s own tensors."
            steps, values = self._taken.get(module) or (self.program.steps, None)
            if steps < self.program.steps and ids & self.program.stepped:
                why = "state_dict() makes no copy, so it followed the training."
                self._waiting.append((ids, NOT_A_COPY, place, f"{message} {why}"))
            elif not steps and self._has_other_weights() and values == _fingerprints(module):
                why = "No key of a checkpoint replaced one of them."
                self._waiting.append((ids, NOTHING_LOADED, place, f"{message} {why}"))
        else:
            self._waiting = [each for each in self._waiting if each[0].isdisjoint(ids)]

    def _has_other_weights(self) -> bool:
        """With none, the program only shows or tests how a model loads its own."""
        return self.program.has_loaded_a_file or self._sources > 1

    def pass_started(self, run: Pass, model: Any, given: Any) -> None:
        self.conclude()

    def conclude(self) -> None:
        while self._waiting:
            self.report(*self._waiting.pop()[1:])


def _fingerprints(module: Any) -> list[float]:
    parameters = (each for layer in layers_of(module) for each in own_parameters(layer))
    return [fingerprint(each) for each in parameters if is_plain(each)]


def _renames_keys(module: Any) -> bool:
    loader = type(module)._load_from_state_dict.__module__
    return bool(module._load_state_dict_pre_hooks) or not loader.startswith(
        ("torch.", "torchvision.")
    )


def _is_same_memory(own: Any, given: Any) -> bool:
    return is_plain(own) and is_plain(given) and own.data_ptr() == given.data_ptr() != 0
