"""The code for the objects or the detections in memory: how rows are grouped, and what holds them."""

from __future__ import annotations

import re
from functools import cached_property, lru_cache
from itertools import permutations
from typing import NamedTuple

from .choices import Unfit
from .fields import Fields, field_of, record
from .words import COORDINATES, DETECTIONS, FLAGS, OBJECTS, has_word, meaning

# Outermost first: each level is a list or a dict, by image or by class.
NESTINGS: dict[str, float] = {
    "a list by image": 0,
    "": 0.5,
    "a dict by image": 1,
    "a dict by class": 2,
    "a list by class": 2,
    "a list by image of a list by class": 2,
    "a list by class of a list by image": 2,
    "a dict by class of a dict by image": 2.5,
    "a dict by image of a dict by class": 3,
    "a list by image of a dict by class": 3,
    "a dict by class of a list by image": 3,
    "a list by class of a dict by image": 3.5,
    "a padded batch by image": 3,
    "a dict by image and by class": 3,
    "a dict by class and by image": 3.5,
}
OF_OBJECTS = (*FLAGS, "area", "labelled", "visibility")
INCIDENTAL = ("size", "name", "id", "width", "height")  # keys that may well be for other ends
EMPTY_CLASSES = "classes with no objects"
GROUPED_BY = r"(?:(?<![a-z])(?:per|each|by|maps|mapping|from)[ _-](?:an? |the )?|\[)(\w+)(?!\w*,)|(\w+)(?: id| name)?['\"]?(?::(?= *[\[{(])| ?->)"
PRESORTED = r"pre-?sorted|(must|should|already|assume\w*|expect\w*)( \w+){0,3} sorted"


class Place(NamedTuple):
    """Where the code stands: the group in hand, and the fields that a row need not hold there."""

    group: str = "data"  # data, image, category or row
    known: frozenset[str] = frozenset()


class Containers(Fields):
    def wanted(self, side: str, place: Place) -> list[str]:
        fields = ["image", "label", *(["score"] if side == DETECTIONS else []), self.task.shape]
        return [each for each in fields if each not in place.known]

    def rows(self, side: str, place: Place) -> str:
        rows = f"{place.group}.{side}"
        if side == DETECTIONS and self.clues.promises(PRESORTED):
            self.phrases["order"] = "detections sorted by score"
            return f"sorted({rows}, key=lambda row: -row.score)"
        return rows

    def nesting(self, side: str, place: Place, name: str) -> tuple[list[str], Place]:
        """The levels of grouping, and the place inside them. `name` is that of the argument."""
        costs, clues = dict(NESTINGS), self.clues
        if clues.says(r"padd|\[batch|\(B, "):
            costs["a padded batch by image"] = -0.2
        if any("image" in each.fields and self.task.shape in each.fields for each in clues.columns):
            costs[""] = -0.5
        if "image" in map(field_of, clues.read_names):
            costs[""] = -0.2
        if "label" in self.unnamed():
            costs.update({name: cost + 2 for name, cost in costs.items() if "class" in name})
        if place.group == "image":
            costs["a batch of one"] = 2
        fits = {k: cost for k, cost in costs.items() if place.known.isdisjoint(groups_of(k))}
        self.about[side] = clues.about(name)
        hints = nesting_hints(self.about[side], place.known)
        levels = [
            each for each in self.alike(side, "grouping", fits, hints).split(" of a ") if each
        ]
        for level in levels:
            if "batch" in level:
                self.library(side, must_stack=True)
            if "by image" in level:
                place = Place("image", place.known | {"image"})
            if "by class" in level:
                place = Place("category", place.known | {"label"})
        return levels, place

    def nested(self, levels: list[str], group: str, code: str) -> str:
        if not levels:
            return code
        level = levels[0]
        if "batch" in level and not code.startswith(("np.", "torch.")):
            raise Unfit(level)
        if level == "a batch of one":
            return f"{code}[None]"
        if " and " in level:
            self.inputs |= {"image", "label"}
            key = [self.image("image"), self.label("category")][
                :: -1 if "class and" in level else 1
            ]
            loops = f"for image in {group}.images for category in image.categories"
            side = DETECTIONS if f".{DETECTIONS}" in code else OBJECTS
            return f"{{({', '.join(key)}): {code} {loops} if category.{side}}}"
        each, listing = ("image", "images") if "image" in level else ("category", "categories")
        inner, loop = self.nested(levels[1:], each, code), f"for {each} in {group}.{listing}"
        self.inputs.add("image" if each == "image" else "label")
        if "dict" in level:
            if each == "category" and f".{OBJECTS}" in code:
                if self.choices.pick(EMPTY_CLASSES, {"listed": 0, "left out": 9}) == "left out":
                    loop += f" if category.{OBJECTS}"
            return (
                f"{{{self.image(each) if each == 'image' else self.label(each)}: {inner} {loop}}}"
            )
        if "padded" in level:
            is_from_one = self.label_kind() == "from 1"
            filling = self.choices.pick("padding", {-1: 0.5, 0: 0 if is_from_one else 1})
            self.phrases["padding"] = f"padding of {filling}"
            return f"padded([{inner} {loop}], {0 if 'dtype=bool' in inner else filling})"
        if each == "category" and self.label_kind() == "from 1":
            return f"[[], *({inner} {loop})]"  # the background's place
        return f"[{inner} {loop}]"

    def members(self, side: str, fields: dict[str, str | None], place: Place) -> dict[str, str]:
        """For parameters or keys that share one side: each holds a field, or None for the rest."""
        if place.group == "row":
            return {
                k: self.value(side, f, k, [*fields]) for k, f in self.of_row(side, fields).items()
            }
        named = {"box" if each in COORDINATES else each for each in fields.values()}
        apart = Place(
            place.group, place.known | {each for each in ("image", "label") if each in named}
        )
        levels, inner = self.nesting(side, apart if "image" in named else place, next(iter(fields)))
        others = {each for each in named if each and each != self.task.shape}
        inner = Place(inner.group, inner.known | others)
        missing = set(self.wanted(side, inner)) - {self.task.shape} - self.unnamed()
        if None in named and self.task.shape in named:
            raise Unfit(side)
        codes = {}
        for key, field in fields.items():
            if field is None or (field == self.task.shape and missing):
                codes[key] = self.holder(side, levels, place.group, inner, key)
            elif field == "count":
                codes[key] = self.array(
                    side, self.nested(["list by image"], place.group, f"len(image.{side})"), "int"
                )
            else:
                code = self.column(side, field, key, self.rows(side, inner), [*fields])
                codes[key] = self.nested(levels, place.group, code)
        if len(fields) > 1:
            self.phrases[side] = " of ".join([*levels, "parallel columns"])
        return codes

    def of_row(self, side: str, fields: dict[str, str | None]) -> dict[str, str]:
        """A parameter whose name gives no field is for one of those that are still wanted."""
        found = {key: field for key, field in fields.items() if field}
        for key in [each for each in fields if each not in found]:
            held = {"box" if field in COORDINATES else field for field in found.values()}
            usual = {"name": "label", "id": "image"}.get(field_of(key) or "", self.task.shape)
            wanted = [each for each in self.wanted(side, Place()) if each not in held]
            costs = {each: 0.0 + (each != usual) for each in wanted}
            found[key] = self.choices.pick(f"the role of {key} for {side}", costs)
        return found

    def holder(self, side: str, levels: list[str], group: str, place: Place, key: str) -> str:
        """One value that holds all the fields that are still wanted."""
        name = "holder" if f"{side}' holder" not in self.choices.taken else "inner holder"
        costs = self.holders(side, place, may_wrap=name == "holder")
        if any("batch" in level for level in levels):  # only arrays can be stacked
            costs = {k: cost for k, cost in costs.items() if k.startswith(("rows", "batches"))}
        kind, _, maker = self.alike(side, name, costs).partition(" in a ")
        rows, keys = (
            self.rows(side, place),
            self.kept(side, maker, self.keys_of(side, maker, place)),
        )
        words = f"{kind} ({maker} with {', '.join(keys)})"
        if kind == "rows":
            code, words = self.table(side, place)
        elif kind == "text":
            code, words = self.table(side, place)
            code, words = (
                f'" ".join(str(each) for cells in {code} for each in cells)',
                f"one text of {words}",
            )
        elif kind == "records":
            values = {k: self.value(side, field, k, [*keys]) for k, field in keys.items()}
            if (
                maker == "dict"
                and self.clues.says("csv")
                and self.choices.pick("values", {"text": 0, "numbers": 1}) == "text"
            ):
                self.choices.pick("flags", {"int": 0})
                values = {
                    k: f"str({v.replace('row.difficult', 'int(row.difficult)') if v == 'row.difficult' else v})"
                    for k, v in values.items()
                }
            code = f"[{record(maker, values)} for row in {rows}]"
        elif maker == "tuple":
            order = self.order(side, place)
            columns = [self.column(side, field, field, rows, []) for field in order]
            code, words = f"({', '.join(columns)},)", f"a tuple of columns ({', '.join(order)})"
        elif kind == "batches":
            columns = [self.column(side, field, k, rows, [*keys]) for k, field in keys.items()]
            self.phrases[side] = f"a {maker} ({', '.join(keys)}), each {' of '.join(levels)}"
            return record(maker, {k: self.nested(levels, group, c) for k, c in zip(keys, columns)})
        else:
            code = record(maker, self.parts(side, kind, maker, keys, place))
        self.phrases[side] = " of ".join([*levels, words])
        return self.nested(levels, group, code)

    def parts(
        self, side: str, kind: str, maker: str, keys: dict[str, str], place: Place
    ) -> dict[str, str]:
        """The values of a record for a group of rows: its columns, and the image's own facts."""
        facts = {key: self.fact(key, place) for key in keys}
        values = {key: code for key, code in facts.items() if code and maker != "DataFrame"}
        if kind == "a listing":
            listings = [k for k in self.names_in(maker) if is_listing(k, side)]
            key = self.choices.pick(f"{side}' listing", {k: n / 4 for n, k in enumerate(listings)})
            return {**values, key: self.holder(side, [], place.group, place, "")}
        rows = self.rows(side, place)
        apart = [key for key in keys if is_of_ignored(key)]
        for key, field in keys.items():
            if key not in values:
                some = f"{rows} if {'' if key in apart else 'not '}row.ignored" if apart else rows
                values[key] = self.column(side, field, key, some, [*keys])
        if apart:
            self.inputs.add(self.task.flag)
        return values

    def fact(self, key: str, place: Place) -> str | None:
        field = self.aliases.get(key) or field_of(key)
        if place.group != "image" or meaning(key).side:
            return None
        if field in ("width", "height"):
            return (
                None
                if {"x", "cx"} & set(map(field_of, self.clues.keys)) and "im" not in key
                else f"image.{field}"
            )
        if field == "size":
            return self.size("image", key)
        return self.image("image") if field in ("image", "id") else None

    def holders(self, side: str, place: Place, may_wrap: bool) -> dict[str, float]:
        clues, wanted = self.clues, set(self.wanted(side, place))
        costs = {"rows": 0.5, "columns in a tuple": 2}
        if clues.uses("split") and place.group == "image":
            costs["text"] = 2
        makers = {"dict": 0.0, "namespace": 1.5, **dict.fromkeys(clues.records, -1.0)}
        if "pandas" in clues.packages or clues.says("data ?frame"):
            makers["DataFrame"] = -0.2
        for maker, cost in makers.items():
            keys = self.keys_of(side, maker, place)
            held = {
                "box" if f in COORDINATES[:-2] else "label" if f == "name" else f
                for f in keys.values()
            }
            if meaning(maker).side not in (None, side) or (
                "score" in map(field_of, self.names_in(maker))
            ) > (side == DETECTIONS or maker not in clues.records):
                cost += 2
            if wanted - held <= self.optional():
                is_plural = any(k.endswith("s") and not k.endswith(("ss", "ts")) for k in keys)
                costs[f"columns in a {maker}"] = cost + 0.3 * (not is_plural)
                if maker != "DataFrame":
                    costs[f"records in a {maker}"] = cost + 0.3 * is_plural
                    if place.group == "image":
                        costs[f"batches in a {maker}"] = cost + 1
            if (
                may_wrap
                and place.group == "image"
                and any(is_listing(k, side) for k in self.names_in(maker))
            ):
                costs[f"a listing in a {maker}"] = cost + 1.5
        return costs

    def unnamed(self) -> set[str]:
        return {"label", "image"} - self.clues.fields

    def optional(self) -> set[str]:
        """The fields that it may have no input for: those that its code never names."""
        return self.unnamed() | ({"label"} if self.task.has_skeleton else set())

    def names_in(self, maker: str) -> list[str]:
        if maker in self.clues.records:
            return [each.name for each in self.clues.records[maker]]
        return {
            "dict": self.clues.keys,
            "DataFrame": self.clues.keys + self.clues.attributes,
            "namespace": self.clues.attributes,
        }.get(maker, [])

    def keys_of(self, side: str, maker: str, place: Place) -> dict[str, str]:
        """The keys that a record of this side may have, and their fields."""
        shapes = {"mask", "keypoints", "visibility", "labelled"}
        unwanted = shapes - {
            self.task.shape,
            *(("visibility", "labelled") if self.task.has_skeleton else ()),
        }
        if side == DETECTIONS:
            unwanted |= {*OF_OBJECTS, *(("box", *COORDINATES) if self.task.shape != "box" else ())}
        elif maker not in self.clues.records:
            unwanted.add("score")
        keys = {}
        aliases = self.aliases
        for key in self.names_in(maker):
            owner, field = meaning(key)
            field = aliases.get(key, field)
            if is_of_ignored(key):
                field = None if side == DETECTIONS else "box" if re.search("box", key) else "label"
            elif has_word(key, "num n count") or has_word(key, "ap map ar mar per"):
                field = "labelled" if field == "keypoints" else None
            if field and field not in unwanted and owner in (None, side):
                keys[key] = field
        return keys

    @cached_property
    def aliases(self) -> dict[str, str]:
        """A field that none of its keys names may go by a name that says nothing."""
        found: dict[str, str] = {}
        names, fields = self.clues.unknown_names, set(map(field_of, self.clues.read_names))
        for field in ("image", "label", "score", self.task.shape, self.task.flag):
            if (
                names
                and field not in fields
                and not (field == "box" and fields & {"x", "x1", "cx"})
            ):
                costs = {"": 0.0, **{n: 1.5 for n in names if n not in found}}
                spoken = "flag" if field in FLAGS else field
                found[self.choices.pick(f"the name of the {spoken}", costs)] = field
        return found

    def kept(self, side: str, maker: str, keys: dict[str, str]) -> dict[str, str]:
        """A key that says again what another says may be one that it uses for its own ends."""
        if maker in self.clues.records:
            return keys
        fields = {key: "box" if field in COORDINATES[:-2] else field for key, field in keys.items()}
        repeats = [
            k
            for k, field in fields.items()
            if field in INCIDENTAL or [*fields.values()].count(field) > 1
        ]
        costs = {"given": 0, "left out": 4}
        left_out = [k for k in repeats if self.choices.pick(f"{side}' key {k}", costs) != "given"]
        return {key: field for key, field in keys.items() if key not in left_out}

    def order(self, side: str, place: Place) -> tuple[str, ...]:
        """The columns of a row. Orders that its docs or its code spell out come first."""
        wanted = self.wanted(side, place)
        costs: dict[tuple[str, ...], float] = {}
        for left_out in ({*()}, *({each} for each in self.optional().intersection(wanted))):
            orders = permutations(each for each in wanted if each not in left_out)
            costs.update({each: 1.5 + len(left_out) + ("image" in each[1:]) for each in orders})
        if starts := self.clues.box_starts if self.task.shape == "box" else None:
            costs = {each: cost + (each.index("box") not in starts) for each, cost in costs.items()}
        model = self.choices.taken.get(f"{DETECTIONS}' columns", ())
        if side == OBJECTS:
            for filling, cost in (((), 0.7), (("one",), 1.2), ((self.task.flag,), 1.2)):
                alike = tuple(
                    f for each in model for f in (filling if each == "score" else (each,))
                )
                if set(wanted) - set(alike) <= self.optional():
                    costs[alike] = cost
                    if not filling:
                        costs[(*alike, self.task.flag)] = 1.2
        for base, found in ((0.3, self.clues.columns), (0, self.clues.documented_columns)):
            costs.update({each: base - len(each) / 100 for each in self.spelt(side, place, found)})
        order = self.choices.pick(f"{side}' columns", costs)
        if side == OBJECTS and not set(order) & set(FLAGS):
            flag = self.task.flag
            tails = {
                (): 0,
                (flag,): 1,
                ("difficult", "crowd"): 2,
                ("area", flag): 2,
                (flag, "area"): 2,
            }
            order += self.choices.pick("further columns", tails)
        return order

    def spelt(self, side: str, place: Place, found: list) -> list[tuple[str, ...]]:  # type: ignore[type-arg]
        wanted = set(self.wanted(side, place))
        allowed = {*wanted, "one", *(() if side == DETECTIONS else (*FLAGS, "area", "box"))}
        return [
            each.fields
            for each in found
            if wanted - self.optional() <= set(each.fields) <= allowed
            and len(set(each.fields)) == len(each.fields)
        ]

    def table(self, side: str, place: Place) -> tuple[str, str]:
        order, library = self.order(side, place), self.library(side)
        values = [self.value(side, field) for field in order]
        is_array = library in ("numpy", "torch") and self.task.shape == "box"
        costs = {"spread": 0.3, "nested": 0 if self.clues.has_nested_box else 1.3}
        is_spread = is_array or self.is_text or self.alike(side, "box in a row", costs) == "spread"
        is_box_spread = is_spread and self.task.shape == "box"
        cells = ", ".join(
            f"*{v}" if f == "box" and is_box_spread else v for f, v in zip(order, values)
        )
        row = f"({cells},)" if library == "tuples" else f"[{cells}]"
        code = f"[{row} for row in {self.rows(side, place)}]"
        if is_array:
            code = self.array(side, code, "float", str(len(order) + 3))
        return code, f"rows [{', '.join(order)}]"


@lru_cache(maxsize=None)  # noqa: UP033 (Python 3.8)
def groups_of(nesting: str) -> list[str]:
    return re.findall(r"(?<=by )\w+", nesting.replace("class", "label"))


@lru_cache(maxsize=256)
def nesting_hints(about: str, known: frozenset[str]) -> dict[str, float]:
    """From what is said of an argument, such as "for each class, a dict of images"."""
    named = (meaning(each[1] or each[2]).field for each in re.finditer(GROUPED_BY, about))
    groups = [each for each in dict.fromkeys(named) if each in {"image", "label"} - known]
    kinds = [
        "list" if each[1] else "dict"
        for each in re.finditer(
            r"(?i)(list|sequence|iterable)|dict|\bmap(s|ping)|\{|->|keyed", about
        )
    ]
    pair = [field_of(each) for keys in re.findall(r"\((\w+), (\w+)\)", about)[:1] for each in keys]
    hints = {}
    for nesting in filter(None, NESTINGS):
        own = re.findall("list|dict", nesting)
        is_begun = bool(groups) and groups_of(nesting)[: len(groups)] == groups
        is_said = groups_of(nesting) == (pair if " and " in nesting else groups)
        hints[nesting] = (
            -1.5 * (is_said or is_begun)
            - is_said
            + sum(
                0.4 if mine != said else -0.4 / depth
                for depth, (mine, said) in enumerate(zip(own, kinds), start=1)
            )
        )
    return hints


def is_listing(key: str, side: str) -> bool:
    """Whether it may be the key of an image's list of rows."""
    owner, field = meaning(key)
    return (owner is not None and field is None) or (
        owner in (None, side) and field == "box" and key.endswith("s")
    )


def is_of_ignored(key: str) -> bool:
    """Such as bboxes_ignore, which holds the ignored objects apart from the others."""
    return field_of(key) in FLAGS and has_word(key, "box bbox label")
