"""A parsed file, with what each of its names stands for."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from torchwhy.scan.guards import guarded_children

N = TypeVar("N", bound=ast.AST, covariant=True)
SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)
# A dotted path that was imported, an expression that was assigned, or None for anything else.
Binding = str | ast.expr | None


@dataclass(eq=False)
class Scope:
    """A file, a function or a class."""

    node: ast.AST | None = None
    parent: "Scope | None" = None
    # All that each name is ever bound to here, in any order.
    bindings: dict[str, list[Binding]] = field(default_factory=lambda: defaultdict(list))
    # The value of each target of `=`.
    assigned: dict[ast.expr, ast.expr] = field(default_factory=dict)

    def lookup(self, name: str) -> list[Binding]:
        if name in self.bindings:
            return self.bindings[name]
        outer = self.parent
        while outer and isinstance(outer.node, ast.ClassDef):  # methods do not see a class's names
            outer = outer.parent
        return outer.lookup(name) if outer else []

    def path_of(self, node: ast.expr) -> str:
        """`torch.nn.functional.relu` for `F.relu`. It is empty unless only an import binds `F`."""
        attributes = []
        while isinstance(node, ast.Attribute):
            attributes.append(node.attr)
            node = node.value
        bound = set(self.lookup(node.id)) if isinstance(node, ast.Name) else set()
        path = bound.pop() if len(bound) == 1 else None
        return ".".join([path, *reversed(attributes)]) if isinstance(path, str) else ""

    def values_of(self, node: ast.expr) -> list[ast.expr]:
        """All that is assigned to this local name. It is empty if anything else binds it too."""
        bound = self.bindings.get(node.id, []) if isinstance(node, ast.Name) else []
        values = [each for each in bound if isinstance(each, ast.expr)]
        return values if len(values) == len(bound) else []


@dataclass(frozen=True, slots=True)
class Place(Generic[N]):
    """A node, with what surrounds it."""

    node: N
    parent: ast.AST | None
    scope: Scope
    # The number of its tree, among those that make up the program.
    tree: int
    is_guarded: bool


class Program:
    def __init__(self, trees: Sequence[ast.Module]) -> None:
        """A notebook has a tree for each cell, and they share their names."""
        self.trees = trees
        self._places: dict[type, list[Place[ast.AST]]] = defaultdict(list)
        top = Scope()
        waiting: list[Place[ast.AST]] = [Place(t, None, top, n, False) for n, t in enumerate(trees)]
        while waiting:  # not by recursion, because generated code can be deeply nested
            place = waiting.pop()
            self._places[type(place.node)].append(place)
            _bind(place)
            waiting += _children(place)

    def parent_of(self, place: Place[ast.AST]) -> Place[ast.AST]:
        return next(each for each in self._places[type(place.parent)] if each.node is place.parent)

    def unguarded(self, kind: type[N]) -> Iterator[Place[N]]:
        return (place for place in self.all(kind) if not place.is_guarded)

    def assigned_paths(self) -> list[str]:
        """What it sets in the modules that it imports: `torch.inf` for `torch.inf = math.inf`."""
        stored = (each for each in self.all(ast.Attribute) if isinstance(each.node.ctx, ast.Store))
        return [path for each in stored if (path := each.scope.path_of(each.node))]

    def all(self, kind: type[N]) -> list[Place[N]]:
        return self._places[kind]  # type: ignore[return-value]  # the key is the node's type


def _children(place: Place[ast.AST]) -> Iterator[Place[ast.AST]]:
    node = place.node
    guarded = set() if place.is_guarded else set(guarded_children(node))
    inner = Scope(node, place.scope) if isinstance(node, SCOPES) else place.scope
    # An annotation may never be evaluated.
    guarded |= {getattr(node, "annotation", node), getattr(node, "returns", node)}
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr_context):
            is_inside = isinstance(child, ast.stmt | ast.arguments) or isinstance(node, ast.Lambda)
            scope = inner if is_inside else place.scope
            yield Place(child, node, scope, place.tree, place.is_guarded or child in guarded)


def _bind(place: Place[ast.AST]) -> None:
    node, parent, bindings = place.node, place.parent, place.scope.bindings
    if isinstance(node, ast.Assign):
        place.scope.assigned |= _values_by_target(node)
    elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
        bindings[node.id].append(place.scope.assigned.get(node))
    elif isinstance(node, ast.arg):
        bindings[node.arg].append(None)
    elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        bindings[node.name].append(None)
    elif isinstance(node, ast.Global | ast.Nonlocal):
        for name in node.names:
            bindings[name].append(None)
    elif isinstance(node, ast.alias) and isinstance(parent, ast.ImportFrom):
        path = None if parent.level else f"{parent.module}.{node.name}"
        bindings[node.asname or node.name].append(path)
    elif isinstance(node, ast.alias):
        package = node.name.partition(".")[0]
        bindings[node.asname or package].append(node.name if node.asname else package)


def _values_by_target(assignment: ast.Assign) -> dict[ast.expr, ast.expr]:
    value = assignment.value
    found = dict.fromkeys(assignment.targets, value)
    for target in assignment.targets:
        if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
            has_star = any(isinstance(each, ast.Starred) for each in (*target.elts, *value.elts))
            found.update(() if has_star else zip(target.elts, value.elts, strict=False))
    return found
