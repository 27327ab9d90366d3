"""A rule finds one kind of mistake, and belongs to the section of an answer that shows it."""

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from torchwhy.scan.program import Place, Program

# Each place where the mistake is, with a sentence that says what was seen there.
Sightings = Iterator[tuple[Place[ast.stmt | ast.expr], str]]


@dataclass(frozen=True, kw_only=True)
class Rule:
    name: str
    # As `slug#id`. The tests require that its mistake is found, and that its edit is not.
    section: str
    find: Callable[[Program], Sightings]
    # The first release on which the code is wrong. It is empty for all of them.
    since: str = ""


def rule(section: str, since: str = "") -> Callable[[Callable[[Program], Sightings]], Rule]:
    """Makes a rule of a function, and names it after that function."""
    return lambda find: Rule(
        name=find.__name__.replace("_", "-"), section=section, find=find, since=since
    )


def method_name(node: ast.AST) -> str:
    """`step` for `optimizer.step()`. It is empty for anything but the call of an attribute."""
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        return node.func.attr
    return ""


def receiver(node: ast.expr) -> ast.expr:
    """`optimizer` for `optimizer.step()`. Any other node is returned as it is."""
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        return node.func.value
    return node


def keyword(call: ast.Call, name: str) -> ast.expr | None:
    return next((each.value for each in call.keywords if each.arg == name), None)
