"""What an edit can use at a place in their code: names, their types, and other expressions."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

from .source import Source

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
Types = Mapping[str, frozenset[str]]  # for each name, the types that it held when the code ran


@dataclass(frozen=True, eq=False)
class Namespace:
    """A function with all that is nested in it, or the rest of the module."""

    source: Source
    nodes: list[ast.AST]
    types: Types

    @cached_property
    def names(self) -> list[str]:
        """Those that it binds, and those of the module that hold data."""
        bound = [node.arg for node in self.nodes if isinstance(node, ast.arg)]
        bound += [node.id for node in self.nodes if is_bound(node) and isinstance(node, ast.Name)]
        top = (
            each
            for line in self.source.tree.body
            if isinstance(line, ast.Assign)
            for each in line.targets
        )
        bound += [node.id for node in top if isinstance(node, ast.Name)]
        return [name for name in dict.fromkeys(bound) if name not in ("self", "cls", "_")]

    @cached_property
    def values(self) -> list[str]:
        """The fields, items and lengths that it reads, such as `self.count` or `row["area"]`."""
        called = {node.func for node in self.nodes if isinstance(node, ast.Call)}
        texts = (
            self.source.of(node)
            for node in self.nodes
            if isinstance(node, ast.Attribute | ast.Subscript | ast.Call) and node not in called
        )
        return [text for text in dict.fromkeys(texts) if len(text) <= 32 and "\n" not in text]

    @cached_property
    def attributes(self) -> list[str]:
        """The file's names for fields, without those of methods or of libraries."""
        nodes = list(ast.walk(self.source.tree))
        called = {node.func for node in nodes if isinstance(node, ast.Call)}
        return list(
            dict.fromkeys(
                node.attr
                for node in nodes
                if isinstance(node, ast.Attribute)
                and node not in called
                and not self.is_library(node.value)
            )
        )

    @cached_property
    def constants(self) -> list[object]:
        """Of the whole file."""
        nodes = ast.walk(self.source.tree)
        return list(dict.fromkeys(each.value for each in nodes if isinstance(each, ast.Constant)))

    @cached_property
    def imports(self) -> dict[str, str]:
        """The file's name for each module."""
        lines = (each for each in ast.walk(self.source.tree) if isinstance(each, ast.Import))
        return {each.name: each.asname or each.name for line in lines for each in line.names}

    @cached_property
    def block_ends(self) -> set[ast.stmt]:
        """The last statement of each branch and loop."""
        blocks = (node for node in self.nodes if isinstance(node, ast.If | ast.For | ast.While))
        return {part[-1] for node in blocks for part in (node.body, node.orelse) if part}

    @cached_property
    def whole_values(self) -> set[ast.AST]:
        """Those that are assigned, returned, passed, looped over, compared, or an index."""
        found: list[ast.AST | None] = []
        for node in self.nodes:
            if isinstance(node, ast.Assign | ast.AugAssign | ast.Return):
                found.append(node.value)
            elif isinstance(node, ast.Call):
                found += node.args
            elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div):
                found += [node.left, node.right]
            elif isinstance(node, ast.For | ast.comprehension):
                found.append(node.iter)
            elif isinstance(node, ast.Compare):
                found += [node.left, *node.comparators]
            elif isinstance(node, ast.IfExp):
                found += [node.body, node.orelse]
            elif isinstance(node, ast.Subscript) and not isinstance(
                node.slice, ast.Slice | ast.Tuple
            ):
                found.append(node.slice)
        return {each for each in found if each}

    @cached_property
    def first_lines(self) -> dict[str, int]:
        """Where each name is first assigned."""
        targets = (node for node in self.nodes if isinstance(node, ast.Name) and is_bound(node))
        lines = {node.id: node.lineno for node in sorted(targets, key=lambda each: -each.lineno)}
        return lines | {node.arg: 0 for node in self.nodes if isinstance(node, ast.arg)}

    def names_before(self, node: ast.expr) -> list[str]:
        """A later name would seldom be bound yet. A comprehension's may be two lines down."""
        is_bound_yet = (self.first_lines.get(name, 0) <= node.lineno + 2 for name in self.names)
        return list(compress(self.names, is_bound_yet))

    def is_library(self, node: ast.expr) -> bool:
        return isinstance(node, ast.Name) and node.id in self.imports.values()

    def are_alike(self, one: str, other: str) -> bool:
        """Whether two names held the same type. One that was never seen may have."""
        first, second = self.types.get(one), self.types.get(other)
        return not (first and second and first.isdisjoint(second))

    def may_be(self, node: ast.expr, *kinds: str) -> bool:
        """A kind is the start of a type's name, as adapters/standalone/tracing.py writes it."""
        if isinstance(node, ast.Name) and node.id in self.types:
            return any(each.startswith(kinds) for each in self.types[node.id])
        if isinstance(node, ast.List | ast.ListComp | ast.Tuple | ast.GeneratorExp):
            return "list" in kinds
        if isinstance(node, ast.Compare | ast.BoolOp):
            return "flag" in kinds
        return isinstance(
            node, ast.Name | ast.Attribute | ast.Subscript | ast.Call | ast.BinOp | ast.UnaryOp
        )

    def names_of(self, *kinds: str) -> list[str]:
        return [name for name in self.names if self.may_be(ast.Name(name), *kinds)]


def is_bound(node: ast.AST) -> bool:
    return isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)


def namespaces(source: Source, types_by_line: Mapping[int, Types]) -> Iterator[Namespace]:
    """`types_by_line` is keyed by the first line of each function that ran."""
    outside: list[ast.AST] = []
    waiting: list[ast.AST] = [source.tree]
    while waiting:
        node = waiting.pop()
        if isinstance(node, FUNCTIONS):
            first = min(each.lineno for each in (node, *node.decorator_list))
            types: dict[str, frozenset[str]] = {}
            for line in range(first, (node.end_lineno or first) + 1):
                for name, seen in types_by_line.get(line, {}).items():
                    types[name] = types.get(name, frozenset()) | seen
            if types:
                yield Namespace(source, list(ast.walk(node)), types)
        else:
            outside.append(node)
            waiting += ast.iter_child_nodes(node)
    yield Namespace(source, outside, {})
