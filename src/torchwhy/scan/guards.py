"""Which code its author has already kept from the releases where it would fail."""

import ast
import re
from typing import Any

_CATCHES_MISSING = {"ImportError", "ModuleNotFoundError", "AttributeError", "TypeError"}
_CATCHES_MISSING |= {"Exception", "BaseException"}
# As in `hasattr(torch, "compile")`, `TORCH_GE_2_4` and `is_torch_greater("2.4")`.
_ASKS_OF_THE_RELEASE = re.compile(
    r"hasattr|getattr|version|signature|type_checking|\bdir\(|find_spec|(?:torch|pt|tv)_?\w*\d"
    r"|torch\w*_(?:ge|gt|le|lt|greater|less|at_least|above|below|older|newer)"
    r"|(?<!\.is)_available|\bhas_|supports?_|_supported"
)
_EXPECTS_FAILURE = re.compile(r"raises|suppress", re.IGNORECASE)
_LEAVES = (ast.Return, ast.Raise, ast.Continue)


def guarded_children(node: ast.AST) -> list[ast.AST]:
    """Those of the node's children that run only after a check, or whose failure is handled."""
    guarded: list[ast.AST] = []
    if isinstance(node, ast.Try) and any(map(_handles_missing, node.handlers)):
        guarded += [*node.body, *node.handlers, *node.orelse]
    elif isinstance(node, ast.If) and _is_check(node.test):
        guarded += [node.test, *node.body, *node.orelse]
    elif isinstance(node, ast.IfExp) and _is_check(node.test):
        guarded += [node.body, node.orelse]
    elif isinstance(node, ast.BoolOp) and any(map(_is_check, node.values[:-1])):
        guarded += node.values[1:]
    elif isinstance(node, ast.With):
        is_expected = any(_EXPECTS_FAILURE.search(_words(each.context_expr)) for each in node.items)
        guarded += node.body if is_expected else []
    elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        guarded += node.body if any(map(_is_check, node.decorator_list)) else []
    body = getattr(node, "body", None)  # that of a lambda is one expression
    return guarded + _after_a_check(body) if isinstance(body, list) else guarded


def _after_a_check(body: list[Any]) -> list[ast.AST]:
    """The statements below one such as `if not hasattr(torch, "compile"): return`."""
    for place, statement in enumerate(body):
        leaves = isinstance(statement, ast.If) and isinstance(statement.body[-1], _LEAVES)
        if (leaves or isinstance(statement, ast.Assert)) and _is_check(statement.test):
            return body[place + 1 :]
    return []


def _handles_missing(handler: ast.ExceptHandler) -> bool:
    return handler.type is None or not _CATCHES_MISSING.isdisjoint(_words(handler.type).split())


def _is_check(test: ast.expr) -> bool:
    return bool(_ASKS_OF_THE_RELEASE.search(_words(test).lower()))


def _words(node: ast.AST) -> str:
    """The names in an expression. An attribute has its dot, and a called name its bracket."""
    words = []
    for each in ast.walk(node):
        if isinstance(each, ast.Name):
            words.append(each.id)
        elif isinstance(each, ast.Attribute):
            words.append(f".{each.attr}")
        elif isinstance(each, ast.Call) and isinstance(each.func, ast.Name):
            words.append(f"{each.func.id}(")
    return " ".join(words)
