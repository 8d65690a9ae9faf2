"""Every small edit of the lines that ran."""

import ast
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from . import vocabulary
from .expressions import Rewrites, others_in, rewrites
from .namespaces import Namespace, namespaces
from .source import Edit, Line, Source, bracketed
from .trials import Trace

SIMPLE_STATEMENTS = (ast.Assign, ast.AugAssign, ast.Expr, ast.Break, ast.Continue, ast.Return)
Change = tuple[tuple[int, int], str, float]  # the span, its new text, and the cost


def edits_of(
    sources: Mapping[str, Source], traces: Sequence[Trace], ran: Mapping[Line, float]
) -> Iterator[Edit]:
    """Each once, at its lowest cost."""
    for path, source in sources.items():
        types: dict[int, dict[str, frozenset[str]]] = defaultdict(dict)
        for file, line, name, seen in (row for each in traces for row in each.types):
            if file == path:
                types[line][name] = types[line].get(name, frozenset()) | seen
        edits = (edit for space in namespaces(source, types) for edit in edits_in(space))
        dearest_first = sorted(
            (each for each in edits if each.place in ran), key=lambda each: -each.cost
        )
        single = {(each.start, each.end, each.new): each for each in dearest_first}.values()
        yield from (*single, *twin_edits(single))


def twin_edits(edits: Iterable[Edit]) -> Iterator[Edit]:
    """The same cheap edit at each place in a line, since a slip in x is often made in y too."""
    alike = defaultdict(list)
    for edit in sorted(edits, key=lambda each: each.start):
        if edit.cost < 2:
            alike[edit.line, edit.source.text[edit.start : edit.end], edit.new].append(edit)
    for twins in (each for each in alike.values() if len(each) > 1):
        first = twins[0]
        gaps = (first.source.text[one.end : other.start] for one, other in pairwise(twins))
        new = first.new + "".join(gap + first.new for gap in gaps)
        yield first._replace(end=twins[-1].end, new=new, cost=first.cost + 0.25)


def edits_in(space: Namespace) -> Iterator[Edit]:
    source = space.source
    for (start, end), new, cost in changes_in(space):
        if new.strip(bracketed("")) != source.text[start:end]:
            yield Edit(source, bisect_right(source.line_starts, start), start, end, new, cost)


def changes_in(space: Namespace) -> Iterator[Change]:
    inert, span = inert_nodes(space), space.source.span
    called = {node.func for node in space.nodes if isinstance(node, ast.Call)}
    for node in space.nodes:
        if node in inert:
            continue
        yield from other_operators(node, space)
        if isinstance(node, ast.expr):
            for new, cost in rewrites(node, space):
                if node not in called or cost <= 1:  # of a function, only the word can be wrong
                    yield span(node), new, cost
        if isinstance(node, ast.stmt):
            yield from ((span(node), new, cost) for new, cost in other_statements(node, space))
        for test in conditions_of(node):
            yield from ((span(test), new, cost) for new, cost in other_conditions(test, space))


def inert_nodes(space: Namespace) -> set[ast.AST]:
    """Annotations, docstrings, messages and libraries' names, whose edits cannot move a number."""
    roots: list[ast.AST | None] = []
    for node in space.nodes:
        roots += [getattr(node, "annotation", None), getattr(node, "returns", None)]
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        is_library = isinstance(node, ast.Name) and space.is_library(node)
        if is_docstring or is_library or isinstance(node, ast.JoinedStr | ast.Raise | ast.Assert):
            roots.append(node)
    return {each for root in roots if root for each in ast.walk(root)}


def other_operators(node: ast.AST, space: Namespace) -> Iterator[Change]:
    operands: list[ast.expr] = []
    if isinstance(node, ast.BinOp):
        operands = [node.left, node.right]
    elif isinstance(node, ast.Compare):
        operands = [node.left, *node.comparators]
    elif isinstance(node, ast.BoolOp):
        operands = node.values
    elif isinstance(node, ast.AugAssign):
        operands = [node.target, node.value]
    elif isinstance(node, ast.Assign):
        operands = [node.targets[-1], node.value]
    source = space.source
    for left, right in pairwise(operands):
        between = source.span(left)[1], source.span(right)[0]
        found = re.compile(r"not in|is not|\w+|[^\s\w()\\]+").search(source.text, *between)
        if not found:
            continue
        operator = found[0].replace(" ", "_")
        if isinstance(node, ast.stmt):
            yield from ((found.span(), each, 1.5) for each in ("=", "+=", "-=", "|="))
            continue
        for groups, cost in ((vocabulary.OPERATORS, 1), (vocabulary.RELATED_OPERATORS, 2)):
            for other in others_in(groups, operator):
                yield found.span(), other.replace("_", " "), cost


def conditions_of(node: ast.AST) -> list[ast.expr]:
    if isinstance(node, ast.If | ast.IfExp | ast.While):
        return [node.test]
    if isinstance(node, ast.comprehension):
        return node.ifs
    return [node.value] if isinstance(node, ast.Assign) and is_condition(node.value) else []


def is_condition(node: ast.expr) -> bool:
    is_logical = isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitAnd | ast.BitOr)
    return is_logical or isinstance(node, ast.Compare | ast.BoolOp)


def other_conditions(test: ast.expr, space: Namespace) -> Rewrites:
    """The opposite, none at all, or with a further flag."""
    text = bracketed(space.source.of(test))
    # True and False are seldom the mend, but they soon show whether the line matters.
    yield from ((f"not {text}", 2), ("True", 1.75), ("False", 1.75))
    for flag, cost in flags_near(test, space):
        for template in ("{} and {}", "{} and not {}", "{} or {}", "{} or not {}"):
            yield template.format(text, flag), cost
    for flags_name in space.names_of("array of bool"):
        for template in ("{} & {}", "{} & ~{}", "{} | {}", "{} | ~{}"):
            yield template.format(text, flags_name), 3.5


def flags_near(test: ast.expr, space: Namespace) -> Rewrites:
    """The function's flags, and those of each record or index that the condition names."""
    own = [each for each in space.values if re.search(vocabulary.FLAG_WORDS, each)]
    yield from ((each, 3) for each in (*space.names_of("flag"), *own))
    named = {each.id for each in ast.walk(test) if isinstance(each, ast.Name)}
    items = [
        f"{sequence}[{index}]"
        for index in space.names_of("number int")
        for sequence in space.names_of("list", "array")
        if index in named
    ]
    yield from ((each, 2.5) for each in items if re.search(vocabulary.FLAG_WORDS, each))
    records = [*items, *space.names_of("dict")]
    for key in vocabulary.FIELD_FLAGS:
        cost = 2.5 if key in space.constants else 3.5
        yield from ((f'{record}["{key}"]', cost) for record in records)


def other_statements(node: ast.stmt, space: Namespace) -> Rewrites:
    if isinstance(node, ast.Break | ast.Continue):
        yield from (("break", 1), ("continue", 1))
    if isinstance(node, SIMPLE_STATEMENTS):
        yield "pass", 2
    if isinstance(node, ast.Pass):
        yield from ((each, 3) for each in lost_statements(space))
    elif node in space.block_ends and isinstance(node, ast.Assign | ast.AugAssign | ast.Expr):
        start, _ = space.source.span(node)
        indent = space.source.text[start - node.col_offset : start]
        ending = "\r\n" if "\r\n" in space.source.text else "\n"
        for each in lost_statements(space) if indent.isspace() else ():
            yield f"{space.source.of(node)}{ending}{indent}{each}", 5


def lost_statements(space: Namespace) -> Iterator[str]:
    """A count, the mark that an object is taken, a jump, or a twin of another line."""
    yield from ("break", "continue")
    indices = space.names_of("number int")
    yield from (f"{name} += 1" for name in indices)
    for name in space.names_of("array", "list"):
        yield from (f"{name}[{at}] = {mark}" for at in indices for mark in ("True", "False", "-1"))
    yield from (f"{name}.add({at})" for name in space.names_of("list set") for at in indices)
    for node in space.nodes:
        if (
            isinstance(node, ast.Assign | ast.AugAssign | ast.Expr)
            and node.lineno == node.end_lineno
        ):
            yield space.source.of(node)
