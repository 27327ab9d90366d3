"""A page's conditions on the values in a message."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from torchwhy.lookup.core.matching.slots import filled
from torchwhy.lookup.core.runtime import Pattern
from torchwhy.lookup.core.wildcards import fits

if TYPE_CHECKING:
    # Alternatives, of which one must hold. Each gives the values that some slots may have:
    # [{"a": ["4"], "b": ["3"]}, {"a": ["3"], "b": ["4"]}] is 4 against 3, either way round.
    Condition = Sequence[dict[str, list[str]]]
else:
    Condition = list

_COMPARISON = Pattern(r"^(<=|>=|!=|<|>)(?=[-0-9{]|(?<==))")
_NUMBER = Pattern(r"^-?[0-9]{1,15}(?:\.[0-9]+)?\Z")


def holds(condition: Condition, values: dict[str, str]) -> bool:
    return any(
        all(
            slot in values and any(_passes(values[slot], test, values) for test in tests)
            for slot, tests in alternative.items()
        )
        for alternative in condition
    )


def allows(when: Condition, unless: Condition, values: dict[str, str]) -> bool:
    """Whether a wording with these conditions is its page's, for these values."""
    return (not when or holds(when, values)) and not holds(unless, values)


def is_in_view(texts: Sequence[str], context: str) -> bool:
    """Whether a `frames` or an `alongside` is met. An empty one asks for nothing."""
    return not texts or any(text in context for text in texts)


def _passes(value: str, test: str, values: dict[str, str]) -> bool:
    sign = found[1] if (found := _COMPARISON.search(test)) else ""
    wanted = filled(test[len(sign) :], values).lower()
    if not wanted:
        return False
    if sign in ("", "!="):
        return fits(value.lower(), wanted, "*") == (sign == "")
    if not (_NUMBER.search(value) and _NUMBER.search(wanted)):
        return False
    difference = float(value) - float(wanted)
    return "=" in sign if difference == 0 else (difference < 0) == ("<" in sign)
