"""Follows the result of a call through the statements that run after it."""

import ast
from collections.abc import Iterator

from torchwhy.scan.program import SCOPES, Place, Program
from torchwhy.scan.rule import method_name, receiver

# After one of these, a tensor is still a tensor, and a model a model.
_CONVERSIONS = ("to", "cuda", "cpu", "float", "half")
_JUMPS = (ast.Return, ast.Raise, ast.Break, ast.Continue)


def later_uses(call: Place[ast.Call], program: Program) -> Iterator[ast.Attribute | ast.Call]:
    """Yields each attribute of the result or of its entries, and each call that takes one first.

    It stops where the code tests the result, because what follows may be for another kind of it.
    """
    names: set[str] = set()

    def is_result(node: ast.expr) -> bool:
        while isinstance(node, ast.Subscript) or method_name(node) in _CONVERSIONS:
            node = node.value if isinstance(node, ast.Subscript) else receiver(node)
        return node is call.node or (isinstance(node, ast.Name) and node.id in names)

    for statement in _statements_from(call, program):
        nodes = list(_walk(statement))
        tested = (each for node in nodes for test in _tests(node) for each in ast.walk(test))
        if any(isinstance(each, ast.Name) and each.id in names for each in tested):
            return
        bound = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
        if not isinstance(statement, ast.Assign):  # a block may bind a name before it uses it
            names -= bound
        for node in nodes:
            if isinstance(node, ast.Attribute):
                if isinstance(node.ctx, ast.Load) and is_result(node.value):
                    yield node
            elif isinstance(node, ast.Call) and node.args and is_result(node.args[0]):
                yield node
        if isinstance(statement, ast.Assign) and is_result(statement.value):
            names = names - bound | {t.id for t in statement.targets if isinstance(t, ast.Name)}
        else:
            names -= bound
        if not names or isinstance(statement, _JUMPS):
            return


def _statements_from(start: Place[ast.AST], program: Program) -> Iterator[ast.stmt]:
    """Yields the node's statement, then those below it, and below each block that holds it."""
    place = start
    while not isinstance(place.node, ast.stmt):
        place = program.parent_of(place)
    yield place.node
    while not isinstance(place.node, (*SCOPES, ast.Module)):
        outer = program.parent_of(place)
        for block in (getattr(outer.node, name, []) for name in ("body", "orelse", "finalbody")):
            if place.node in block:
                yield from block[block.index(place.node) + 1 :]
        place = outer
    if isinstance(place.node, ast.Module):
        yield from (each for tree in program.trees[start.tree + 1 :] for each in tree.body)


def _walk(statement: ast.stmt) -> Iterator[ast.AST]:
    """Yields its nodes, without those in a definition, where a name may mean something else."""
    waiting: list[ast.AST] = [statement]
    while waiting:
        node = waiting.pop()
        if not isinstance(node, SCOPES):
            yield node
            waiting += ast.iter_child_nodes(node)


def _tests(node: ast.AST) -> list[ast.AST]:
    if isinstance(node, ast.If | ast.IfExp | ast.While):
        return [node.test]
    if isinstance(node, ast.BoolOp):
        return [*node.values[:-1]]
    if isinstance(node, ast.Match):
        return [node.subject]
    return [*node.body] if isinstance(node, ast.Try) and node.handlers else []
