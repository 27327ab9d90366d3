"""Tells the checks what happens, and keeps their failures from the program."""

from __future__ import annotations

import re
from typing import Any, Callable

from .check import Check, Rule
from .checks import CHECKS
from .events import Call
from .places import Place
from .program import Program
from .tensors import torch

_IGNORE = re.compile(r"#\s*torchwhy:\s*ignore\b")
# One mistake in a function that is called from many places should not fill the screen.
_MAX_PLACES = 3


class Dispatcher:
    """`on_finding` gets the fields of a `Finding`, once for each rule and line."""

    def __init__(self, program: Program, on_finding: Callable[[dict[str, Any]], None]) -> None:
        self._on_finding = on_finding
        self._places: dict[Rule, set[tuple[str, int]]] = {}
        self._listeners: dict[str, list[Check]] = {}
        self.checks = [each(program, self._report) for each in CHECKS]
        # The subjects of the checks that raised an exception, each with its text.
        self.failures: dict[str, str] = {}

    def tell(self, event: str, *arguments: Any) -> None:
        if event not in self._listeners:
            default = getattr(Check, event)
            own = (each for each in self.checks if getattr(type(each), event) is not default)
            self._listeners[event] = list(own)
        self._tell(self._listeners[event], event, arguments)

    def tell_call(self, call: Call) -> None:
        key = f"{call.name}()"
        if key not in self._listeners:
            own = (each for each in self.checks if each.calls is None or call.name in each.calls)
            self._listeners[key] = list(own)
        self._tell(self._listeners[key], "called", (call,))

    def _tell(self, checks: list[Check], event: str, arguments: tuple[Any, ...]) -> None:
        with torch._C.DisableTorchFunction():  # or else we would watch ourselves
            for check in checks:
                try:
                    getattr(check, event)(*arguments)
                except Exception as error:  # our failure is never the program's
                    self.failures[check.subject] = type(error).__name__
                    self.checks = [each for each in self.checks if each is not check]
                    self._listeners.clear()

    def _report(self, rule: Rule, place: Place, message: str) -> None:
        places = self._places.setdefault(rule, set())
        if place[:2] in places or len(places) >= _MAX_PLACES or _IGNORE.search(place.code):
            return
        places.add((place.path, place.line))
        slug, _, anchor = rule.section.partition("#")
        where = {"path": place.path, "line": place.line, "slug": slug, "anchor": anchor}
        self._on_finding({**where, "rule": rule.name, "message": message})
