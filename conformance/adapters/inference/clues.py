"""What an evaluator's source and docs say about how it is called."""

from __future__ import annotations

import ast
import inspect
import re
import sys
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from .signatures import parameters_of, role_named
from .words import COORDINATES, LAYOUTS, meaning, metric_named

DEFINITIONS = (ast.FunctionDef, ast.ClassDef)
INHERITED = ("update", "add", "process", "compute", "evaluate", "result", "get", "value")
DENIED = r"(?i)\b(no|without)( support for| an?| any)? \S+"  # as in: it has no `difficult` flag
LAYOUT_WORDS = {
    "xyxy": r"xyxy|ltrb|\bcorners\b",
    "xywh": r"(?<![cn])xywh|ltwh",
    "cxcywh": r"cxcywh|xywhn|midpoint|cent(er|re)",
    "yxyx": r"yxyx",
}


class Columns(NamedTuple):
    """A run of words such as "image, class, x1, y1, x2, y2"."""

    fields: tuple[str, ...]
    layout: str | None


class Clues:
    """Only the definitions that the evaluator can reach count, with its module's own docs."""

    def __init__(self, target: Any) -> None:
        self.target = target
        self.module = sys.modules.get(target.__module__)
        self.nodes: list[ast.AST] = []
        self.entry: set[ast.AST] = set()  # the nodes of its own definition
        self.docs = inspect.getdoc(target) or ""  # docstrings: what it promises
        self.comments = ""
        self.descriptions: dict[str, str] = {}
        self.files: set[str] = set()
        for each in getattr(target, "__mro__", [inspect.unwrap(target)])[:2]:
            with suppress(TypeError, OSError, SyntaxError):  # it has no source
                self.read(Path(inspect.getfile(each)), each.__name__)
        self.notes = f"{self.docs}\n{self.comments}"

    def read(self, path: Path, name: str) -> None:
        self.files.add(str(path))
        source = path.read_bytes()
        tree, lines = ast.parse(source), source.decode(errors="replace").splitlines()
        defined = {key: node for node in tree.body for key in names_defined(node)}
        nested = [n for n in ast.walk(tree) if isinstance(n, DEFINITIONS) and n.name == name]
        reached = [defined[name]] if name in defined else [*nested[:1]]
        for node in reached:  # grows as it goes
            used = [each.id for each in ast.walk(node) if isinstance(each, ast.Name)]
            reached += [
                defined[k] for k in dict.fromkeys(used) if defined.get(k) not in (None, *reached)
            ]
        entry = [each for node in reached[:1] for each in ast.walk(node)]
        self.entry.update(entry)
        public = [n for n in entry if isinstance(n, DEFINITIONS) and not re.match("_[^_]", n.name)]
        self.docs += "".join(f"\n\n{ast.get_docstring(n) or ''}" for n in (*public[1:], tree))
        if not ast.get_docstring(tree):  # comments at the top of the file stand in for it
            header = lines[: min((node.lineno for node in tree.body), default=1) - 1]
            self.docs += "\n".join(line.lstrip("# ") for line in header)
        for node in reached:
            self.nodes += ast.walk(node)
            text = "\n".join(lines[max(node.lineno - 4, 0) : node.end_lineno])
            self.comments += "\n".join(re.findall(r"#(.*)", text)) + "\n"
            self.comments += ast.get_docstring(node) or "" if isinstance(node, DEFINITIONS) else ""

    @cached_property
    def strings(self) -> list[str]:
        """The short texts in its code, which may be keys or the values of options."""
        found = [n.value for n in self.nodes if isinstance(n, ast.Constant)]
        return list(dict.fromkeys(s for s in found if isinstance(s, str) and 0 < len(s) < 40))

    @cached_property
    def keys(self) -> list[str]:
        """The texts that it may look up. Those that it only stores, or returns, are left out."""
        stored = [key for n in self.nodes if isinstance(n, ast.Dict) for key in n.keys]
        found = [n.value for n in self.nodes if isinstance(n, ast.Constant) and n not in stored]
        quoted = re.findall(r"""[`'"](\w+)[`'"]""", re.sub(DENIED, "", self.docs))
        runs = re.findall(r"(?:\w+, ){3,}\w+", self.docs)
        listed = [word for run in runs for word in run.split(", ")]
        texts = [
            each
            for each in (*found, *quoted, *listed * self.looks_up_keys)
            if isinstance(each, str)
        ]
        return [each for each in dict.fromkeys(texts) if re.fullmatch(r"[\w-]{1,30}", each)]

    @cached_property
    def looks_up_keys(self) -> bool:
        indices = [
            part for n in self.nodes if isinstance(n, ast.Subscript) for part in ast.walk(n.slice)
        ]
        return any(
            isinstance(each, ast.Constant) and isinstance(each.value, str) for each in indices
        )

    @cached_property
    def has_while(self) -> bool:
        return any(isinstance(node, ast.While) for node in self.nodes)

    @cached_property
    def read_names(self) -> list[str]:
        """The keys that it surely reads, and the fields of its records."""
        read = [
            n.slice
            for n in self.nodes
            if isinstance(n, ast.Subscript) and isinstance(n.ctx, ast.Load)
        ]
        for node in self.nodes:
            if isinstance(node, ast.Call) and getattr(node.func, "attr", "") in ("get", "pop"):
                read += node.args[:1]
        keys = [getattr(part, "value", None) for node in read for part in ast.walk(node)]
        fields = [each.name for found in self.records.values() for each in found]
        return list(dict.fromkeys(each for each in (*keys, *fields) if isinstance(each, str)))

    @cached_property
    def unknown_names(self) -> list[str]:
        names = self.read_names
        return [n for n in names if not (any(meaning(n)) or metric_named(n) or role_named(n))]

    @cached_property
    def attributes(self) -> list[str]:
        """Those that it reads of anything but itself, and does not call."""
        called = [n.func for n in self.nodes if isinstance(n, ast.Call)]
        found = [
            node.attr
            for node in self.nodes
            if isinstance(node, ast.Attribute)
            and node not in called
            and getattr(node.value, "id", "") != "self"
        ]
        return [each for each in dict.fromkeys(found) if each not in ("shape", "size")]

    @cached_property
    def names(self) -> set[str]:
        """Every name and key in its code, and those that its docs quote."""
        return self.identifiers | {*self.keys}

    @cached_property
    def identifiers(self) -> set[str]:
        """Keywords are left out: the `kind` of a sort is no class."""
        nodes = [each for each in self.nodes if not isinstance(each, ast.keyword)]
        return {getattr(n, part, None) or "" for n in nodes for part in ("id", "attr", "arg")}

    @cached_property
    def fields(self) -> set[str | None]:
        """Those that it names. The name of a class, such as ImageBox, is no sign of one."""
        return {
            meaning(name).field
            for name in self.names
            if not re.match("_?[A-Z][a-z]+[A-Z]", name) or name in self.keys
        }

    @cached_property
    def records(self) -> dict[str, list[inspect.Parameter]]:
        """The classes of its module that may hold its input, with their parameters."""
        found = {}
        for name, value in vars(self.module).items() if self.module else ():
            if isinstance(value, type) and value is not self.target:
                is_near = value.__module__.split(".")[0] == self.target.__module__.split(".")[0]
                if is_near and any(meaning(each.name).field for each in parameters_of(value)):
                    found[name] = parameters_of(value)
        return found

    @cached_property
    def documented_columns(self) -> list[Columns]:
        return columns_in(self.docs)

    @cached_property
    def columns(self) -> list[Columns]:
        """From its docs, its comments, and the names that it unpacks a row into."""
        unpacked = [
            ", ".join(each.id for each in sorted(names_in(node), key=lambda n: n.col_offset))
            for node in self.nodes
            if isinstance(node, ast.Tuple) and isinstance(node.ctx, ast.Store)
        ]
        return columns_in(". ".join([self.notes, *unpacked]))

    @cached_property
    def promised_layouts(self) -> set[str]:
        return layouts_in(self.docs)

    @cached_property
    def noted_layouts(self) -> set[str]:
        return layouts_in(self.notes)

    @cached_property
    def parameter_names(self) -> list[str]:
        return [node.arg for node in self.nodes if isinstance(node, ast.arg)]

    @cached_property
    def methods(self) -> dict[str, list[inspect.Parameter]]:
        """The public methods of a class that may have to do with evaluating, less `self`."""
        found = {}
        for owner in reversed(self.target.__mro__[:-1]):
            is_own = owner.__module__ == self.target.__module__
            for name, value in vars(owner).items():
                is_public = name == "__call__" or not name.startswith("_")
                if inspect.isfunction(value) and is_public and (is_own or name in INHERITED):
                    found[name] = parameters_of(value)[1:]
        return found

    @cached_property
    def box_starts(self) -> set[int]:
        """The columns at which it slices four values from a row, or the rest of it."""
        starts = set()
        for node in self.nodes:
            if isinstance(node, ast.Slice) and (node.lower or node.upper):
                start, end = getattr(node.lower, "value", 0), getattr(node.upper, "value", None)
                if isinstance(start, int) and (end == start + 4 or (start and not node.upper)):
                    starts.add(start)
        return starts

    @cached_property
    def has_nested_box(self) -> bool:
        """Whether a box seems to be one value of a row."""
        rows = [n for n in self.nodes if isinstance(n, ast.Tuple) and isinstance(n.ctx, ast.Store)]
        is_unpacked = any(len(getattr(each, "elts", ())) == 4 for row in rows for each in row.elts)
        is_named = any("box" in c.fields and c.fields[1:] and not c.layout for c in self.columns)
        return not self.box_starts and (is_unpacked or is_named or self.promises(r"\w, [(\[][xc]"))

    def about(self, name: str) -> str:
        """What is said of a parameter: its own name, its annotation, and its part of the docs."""
        if name not in self.descriptions:
            found = [n for n in self.nodes if isinstance(n, ast.arg) and n in self.entry]
            types = [ast.dump(n.annotation) for n in found if n.arg == name and n.annotation]
            outline = " ".join(re.findall(r"(?:id|attr|value)='(.*?)'", " ".join(types[:1])))
            others = "|".join({n.arg for n in found} - {name} | {"Returns?"})
            pattern = (
                rf"(?s)\b{re.escape(name)}\b(.*?)(?=\b(?:{others})\W{{0,2}} ?[:(=\[{{]|\n\n|$)"
            )
            parts = re.findall(pattern, self.notes)
            part = next(
                (each for each in parts if re.match(r"\W{0,2} ?[:(=\[{]", each)), "".join(parts[:1])
            )
            self.descriptions[name] = f"{name} {outline} {part[:200]}"
        return self.descriptions[name]

    @cached_property
    def class_lists(self) -> dict[str, int]:
        """Its constants that list the names of classes, each with the place of the first class."""
        return {
            name: int(is_in("background", value[0]))
            for name, value in (vars(self.module) if self.module else {}).items()
            if name in self.names and meaning(name).field in ("label", "name")
            if isinstance(value, (list, tuple)) and len(value) > 5 and isinstance(value[0], str)
        }

    def returns_nothing(self, method: str) -> bool:
        found = [n for n in self.nodes if isinstance(n, ast.FunctionDef) and n.name == method]
        returns = [n for each in found for n in ast.walk(each) if isinstance(n, ast.Return)]
        return bool(found) and not any(each.value for each in returns)

    def uses(self, *names: str) -> bool:
        return not self.names.isdisjoint(names)

    @cached_property
    def packages(self) -> set[str]:
        """Those that its module imports, or that it names."""
        values = vars(self.module).values() if self.module else ()
        homes = [v.__name__ if inspect.ismodule(v) else vars_module(v) for v in values]
        return {home.split(".")[0] for home in homes} | self.names

    def says(self, pattern: str) -> bool:
        return is_in(pattern, self.notes)

    def promises(self, pattern: str) -> bool:
        return is_in(pattern, self.docs)


@lru_cache(maxsize=256)
def is_in(pattern: str, text: str) -> bool:
    return re.search(pattern, text, re.IGNORECASE) is not None


def vars_module(value: object) -> str:
    return str(value.__module__) if inspect.isclass(value) or inspect.isfunction(value) else ""


def names_defined(node: ast.stmt) -> list[str]:
    if isinstance(node, DEFINITIONS):
        return [node.name]
    is_assignment = isinstance(node, (ast.Assign, ast.AnnAssign))
    return [n.id for n in names_in(node) if is_assignment and isinstance(n.ctx, ast.Store)]


def names_in(node: ast.AST) -> list[ast.Name]:
    return [each for each in ast.walk(node) if isinstance(each, ast.Name)]


@lru_cache(maxsize=256)
def layouts_in(text: str) -> set[str]:
    named = {name for name, words in LAYOUT_WORDS.items() if re.search(words, text, re.IGNORECASE)}
    return named | {each.layout for each in columns_in(text) if each.layout}


def columns_in(text: str) -> list[Columns]:
    found: list[Columns] = []
    run: list[str] = []
    text = re.sub(r"_\{(\w+)\}", r"\1", text)  # x_{min}
    for word in [*re.findall(r"\w+|[.:;=]|\n\n", text), "."]:
        field = meaning(word).field
        if field in ("id", "name"):  # "class id" is one column, and "train_idx" names an image
            field = run[-1] if run else "image" if field == "id" else None
        if field and field != "size":
            run += [field] if field not in run[-1:] else []
        elif run and word not in ("and", "then", "optional", "optionally"):
            found.append(with_one_box(run))
            run = []
    return list(dict.fromkeys(found))


def with_one_box(run: list[str]) -> Columns:
    for start in range(len(run)):
        if layout := LAYOUTS.get(tuple(run[start : start + 4])):  # type: ignore[arg-type]
            before = [each for each in run[:start] if each != "box"]
            return Columns((*before, "box", *run[start + 4 :]), layout)
    return Columns(tuple(each for each in run if each not in COORDINATES), None)
