"""Other ways to write an expression. Each comes with its cost: low for a common slip."""

import ast
import re
from collections.abc import Iterable, Iterator
from itertools import combinations, pairwise

from . import vocabulary
from .namespaces import Namespace, is_bound
from .source import bracketed

Rewrites = Iterator[tuple[str, float]]
UNWANTED_CALLS = ("round", "int", "floor", "ceil", "abs", "nan_to_num", "astype", "clip", "unique")


def rewrites(node: ast.expr, space: Namespace) -> Rewrites:
    yield from other_constants(node, space)
    yield from other_words(node, space)
    yield from other_names(node, space)
    yield from reordered(node, space)
    if not is_bound(node):
        yield from own_parts(node, space)
        yield from without_one(node, space)
        yield from other_keywords(node, space)
        yield from repaired(node, space)
        yield from other_values(node, space)
        yield from other_idioms(node, space)


def others_in(groups: Iterable[str], word: str) -> list[str]:
    members = (group.split() for group in groups)
    return [each for group in members if word in group for each in group if each != word]


def other_constants(node: ast.expr, space: Namespace) -> Rewrites:
    if not isinstance(node, ast.Constant):
        return
    value = node.value
    if isinstance(value, bool):
        yield str(not value), 1.5
    elif isinstance(value, int | float):
        if isinstance(value, int):
            yield from ((bracketed(str(value + step)), 1.5) for step in (1, -1))
        elif 0 < value < 0.01:  # an epsilon
            yield "1e-16", 1
        own = [each for each in space.constants if type(each) is type(value)]
        for each in dict.fromkeys([*vocabulary.FIELD_NUMBERS, *own]):
            assert isinstance(each, int | float)
            is_near = abs(each - value) <= abs(value) / 2 or abs(each) <= 1 >= abs(value)
            yield bracketed(repr(each)), 2 if is_near else 4
        yield from ((f"{value * factor:g}", 4) for factor in (10, 0.1))
    elif isinstance(value, str) and value.isidentifier():
        keys = [each for each in space.constants if isinstance(each, str) and each.isidentifier()]
        yield from ((f'"{each}"', 3) for each in dict.fromkeys([*keys, *vocabulary.FIELD_KEYS]))


def other_words(node: ast.expr, space: Namespace) -> Rewrites:
    """min for max, or a narrow type, as a name, an attribute or text."""
    text = space.source.of(node)
    last = re.search(r"(\w+)['\"]?$", text)
    if not (last and isinstance(node, ast.Name | ast.Attribute | ast.Constant)):
        return
    words = others_in(vocabulary.WORDS, last[1])
    words += vocabulary.WIDE_TYPES if last[1] in vocabulary.NARROW_TYPES else ()
    for word in words:
        yield text[: last.start(1)] + word + text[last.end(1) :], 1


def other_names(node: ast.expr, space: Namespace) -> Rewrites:
    if isinstance(node, ast.Name) and node.id in space.names:
        yield from (
            (name, 2 if space.are_alike(name, node.id) else 4.5)
            for name in space.names_before(node)
        )
    elif isinstance(node, ast.Attribute) and node.attr in space.attributes:
        owner = space.source.of(node).removesuffix(node.attr)
        yield from ((owner + name, 2.5) for name in space.attributes)


def parts_of(node: ast.expr) -> list[ast.expr]:
    """Those that stand side by side."""
    if isinstance(node, ast.Call):
        return node.args
    if isinstance(node, ast.Tuple | ast.List):
        return node.elts
    if isinstance(node, ast.IfExp):
        return [node.body, node.orelse]
    if isinstance(node, ast.BinOp):  # a + b + c has three
        is_chain = isinstance(node.left, ast.BinOp) and type(node.left.op) is type(node.op)
        return [*(parts_of(node.left) if is_chain else [node.left]), node.right]
    return []


def reordered(node: ast.expr, space: Namespace) -> Rewrites:
    """Two parts change places, or x and y do in a box."""
    parts, source = parts_of(node), space.source
    swaps = [[pair] for pair in combinations(parts, 2)] if len(parts) <= 6 else []
    if len(parts) == 4:
        swaps.append([(parts[0], parts[1]), (parts[2], parts[3])])
    offset, _ = source.span(node)
    for pairs in swaps:
        partner = {one: other for pair in pairs for one, other in (pair, pair[::-1])}
        text = source.of(node)
        for part in reversed([each for each in parts if each in partner]):
            start, end = (each - offset for each in source.span(part))
            text = text[:start] + bracketed(source.of(partner[part])) + text[end:]
        yield text, 2


def own_parts(node: ast.expr, space: Namespace) -> Rewrites:
    """Something is too much: a + 1, a slice, a rounding, half of a condition."""
    cost = 2.5
    inner = [each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr)]
    if isinstance(node, ast.Call):
        is_method = isinstance(node.func, ast.Attribute) and not space.is_library(node.func.value)
        inner = [*node.args, *([node.func.value] if is_method else [])]  # type: ignore[attr-defined]
        cost = 1.5 if called_name(node) in UNWANTED_CALLS else cost
    elif isinstance(node, ast.Subscript):
        inner, cost = [node.value], 1.5 if isinstance(node.slice, ast.Slice) else 3
    elif isinstance(node, ast.BinOp | ast.BoolOp | ast.UnaryOp):
        cost = 1.5
    elif not isinstance(node, ast.IfExp | ast.Tuple):
        return
    yield from ((bracketed(space.source.of(each)), cost) for each in inner)


def without_one(node: ast.expr, space: Namespace) -> Rewrites:
    """An argument, an item or a term is too many."""
    parts = node.values if isinstance(node, ast.BoolOp) else parts_of(node)
    start, end = space.source.span(node)
    text = space.source.text
    spans = [space.source.span(part) for part in parts]
    for one, other in pairwise(spans if len(spans) <= 6 else ()):
        for side in (0, 1):  # the first with what follows it, or the second with what precedes it
            yield text[start : one[side]] + text[other[side] : end], 2


def called_name(node: ast.Call) -> str:
    return str(getattr(node.func, "attr", None) or getattr(node.func, "id", ""))


def other_keywords(node: ast.expr, space: Namespace) -> Rewrites:
    if not isinstance(node, ast.Call):
        return
    text = space.source.of(node)
    for keyword in node.keywords:
        yield re.sub(rf",?\s*{re.escape(space.source.of(keyword))}", "", text), 2
    opening = text[:-1].rstrip(", \r\n") + (", " if node.args or node.keywords else "")
    yield from ((f"{opening}{each})", 2) for each in vocabulary.KEYWORDS.get(called_name(node), ()))


def repaired(node: ast.expr, space: Namespace) -> Rewrites:
    """Something is left out."""
    repairs: dict[str, float] = {}
    repairs |= vocabulary.NUMBER_REPAIRS if space.may_be(node, "number", "array of numbers") else {}
    repairs |= vocabulary.ARRAY_REPAIRS if space.may_be(node, "array") else {}
    repairs |= vocabulary.LIST_REPAIRS if space.may_be(node, "list", "dict") else {}
    # A difference, or a value that stands whole, is likeliest to have lost something.
    extra = 0 if isinstance(node, ast.BinOp) or node in space.whole_values else 1
    for template, cost in repairs.items():
        if "np." not in template or "numpy" in space.imports:
            text = with_numpy(template, space).replace("{}", bracketed(space.source.of(node)))
            yield bracketed(text), cost + extra
    if isinstance(node, ast.Call) and called_name(node) in ("arange", "linspace"):
        yield from ((with_numpy(grid, space), 1.5) for grid in vocabulary.GRIDS)


def with_numpy(template: str, space: Namespace) -> str:
    return template.replace("np.", f"{space.imports.get('numpy')}.")


def other_values(node: ast.expr, space: Namespace) -> Rewrites:
    """Another value that is at hand, in place of this one or together with it."""
    text = bracketed(space.source.of(node))
    if isinstance(node, ast.Slice) and not (node.lower or node.upper or node.step):
        yield from ((name, 3) for name in space.names_of("number int"))
    if node not in space.whole_values:
        return
    if isinstance(node, ast.BinOp | ast.Call):  # a field that is computed and should be read
        for owner in dict.fromkeys(re.findall(r"(\w+)\[['\"]", text)):
            yield from ((f'{owner}["{key}"]', 3) for key in vocabulary.FIELD_KEYS)
    for name in space.names_before(node):
        if not isinstance(node, ast.Name):
            yield name, 3
        if isinstance(node, ast.BinOp):
            yield from ((bracketed(f"{text} {sign} {name}"), 3.5) for sign in "-+")
        if isinstance(node, ast.Name | ast.Subscript):
            yield from ((f"{text}[{name}]", 4), (f"({name}, {text})", 4))
    yield from ((value, 4.5) for value in space.values)


def other_idioms(node: ast.expr, space: Namespace) -> Rewrites:
    text = space.source.of(node)
    for pattern, meant in vocabulary.IDIOMS:
        if match := re.fullmatch(pattern, text):
            yield match.expand(meant), 2
    if isinstance(node, ast.ListComp | ast.GeneratorExp | ast.DictComp):  # a filter is left out
        targets = (each for loop in node.generators for each in ast.walk(loop.target))
        for name in (each.id for each in targets if isinstance(each, ast.Name)):
            for test in ("{}", "not {}", "{} is not None", "{} > -1", 'not {}["iscrowd"]'):
                yield f"{text[:-1]} if {test.format(name)}{text[-1]}", 3
