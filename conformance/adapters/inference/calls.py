"""Makes a convention: which methods are called, and what each parameter is given."""

from __future__ import annotations

import inspect
import re
from inspect import Parameter
from itertools import permutations

from .choices import Unfit
from .clues import is_in
from .containers import OF_OBJECTS, Place, is_listing
from .convention import Call, Convention
from .fields import record
from .settings import Settings
from .signatures import parameters_of, role_of
from .words import COORDINATES, DETECTIONS, OBJECTS, SIDES, has_word, is_path, meaning, sides_of

FEEDING = "update add process append accumulate push feed step call evaluate collect"
FINISHING = "compute result value get evaluate summarize summary map ap score finalize calculate"
PREPARING = ("evaluate", "accumulate", "summarize")  # in the order of pycocotools
UNWANTED = "reset clear merge plot draw show save dump load write sync clone close delete remove"
BOTH = "both sides"

Roles = dict  # parameter -> (side, field); a field of None is all that the others do not hold


class Calls(Settings):
    def convention(self) -> Convention:
        target = self.clues.target
        is_class = inspect.isclass(target)
        steps = {"": parameters_of(target)}
        if is_class:
            steps.update(self.methods(steps[""]))
        roles = [role_of(each) for parameters in steps.values() for each in parameters]
        self.has_count = "class count" in roles
        calls = [self.call(name, found, is_class and bool(name)) for name, found in steps.items()]
        if not {DETECTIONS, OBJECTS, "score"} <= {
            *self.phrases,
            *self.inputs,
            *["score"] * ("whole case" in self.inputs),
        }:
            raise Unfit("a side is not given")
        if {"image", "label"} - self.inputs - self.optional():
            raise Unfit("a field is not given")
        if (
            self.task.has_skeleton
            and self.choices.pick("classes", {"several": 0, "one": 3}) == "one"
        ):
            if any("by class" in str(option) for option in self.choices.taken.values()):
                raise Unfit("one class needs no grouping by class")
            self.inputs.discard("label")
        costs = {"returned": 2 * self.clues.returns_nothing(calls[-1].method), "kept": 1}
        is_kept = is_class and (len(calls) == 1 or self.choices.pick("result", costs) == "kept")
        return Convention(tuple(calls), frozenset(self.inputs), is_class, is_kept, self.sentence())

    def sentence(self) -> tuple[str, ...]:
        phrases = dict(self.phrases)
        parts = []
        for side in (OBJECTS, DETECTIONS):
            details = [phrases.pop(key) for key in list(phrases) if key.startswith(f"{side}' ")]
            parts.append(
                f"{side} as {phrases.pop(side)}" + "".join(f", {each}" for each in details)
            )
        return (*parts, *phrases.values())

    def methods(self, own: list[Parameter]) -> dict[str, list[Parameter]]:
        """Those that take the data in, and then those that give the result."""
        public = self.clues.methods
        public = {name: found for name, found in public.items() if not has_word(name, UNWANTED)}
        takes = {name: self.sides_taken(name, found) for name, found in public.items()}
        missing = set(SIDES) - self.sides_taken("", own, may_guess=False)
        feeders: dict[tuple[str, ...], float] = {} if missing else {(): 0}
        for names in (*permutations(public, 1), *permutations(public, 2)):
            taken = sorted(side for name in names for side in takes[name])
            if missing and taken == sorted(missing) and all(takes[name] for name in names):
                if len(names) == 1 or OBJECTS in takes[names[0]]:
                    feeders[names] = sum(rank(name, FEEDING) for name in names) / len(names)
        fed = self.choices.pick("methods that take the data", feeders)
        idle = [name for name in public if not takes[name] and name not in fed]
        finishers: dict[tuple[str, ...], float] = {(): 2.5}
        for name in idle:
            finishers[name,] = rank(name, FINISHING)
            before = tuple(each for each in PREPARING if each in idle and each != name)
            if before and (name not in PREPARING or name == PREPARING[-1]):
                finishers[(*before, name)] = rank(name, FINISHING) - 0.5
        last = self.choices.pick("methods that give the result", finishers)
        return {name: public[name] for name in (*fed, *last)}

    def sides_taken(
        self, method: str, parameters: list[Parameter], may_guess: bool = True
    ) -> set[str]:
        named = set(sides_of([each.name for each in parameters if is_data(each)]).values())
        has_data = any(is_data(each) and each.default is each.empty for each in parameters)
        if not has_data and named < set(SIDES) | {None} and not named >= set(SIDES):
            return set()
        if method == "update" and len(parameters) == 1:
            return set(SIDES)
        if meaning(method).side and len(named - {None}) < 2 and not has_word(method, "result"):
            return {str(meaning(method).side)}
        if None in named and may_guess:
            return set(SIDES)
        return {each for each in named if each}

    def call(self, method: str, parameters: list[Parameter], may_loop: bool) -> Call:
        sides = self.sides_taken(
            method, parameters, may_guess=may_loop or not inspect.isclass(self.clues.target)
        )
        place, loop = Place(), ""
        if sides and may_loop:
            costs = {"batch": 0.0, "image": 0.5, **({"row": 1.0} if len(sides) == 1 else {})}
            if any(re.fullmatch(r"(image|img|frame)_?(id|name|idx)?", p.name) for p in parameters):
                costs["batch"] = 2
            unit = self.choices.pick_alike(
                f"what {method} takes",
                costs,
                next((k for k in self.choices.taken if k.startswith("what ")), ""),
            )
            if unit == "image":
                place, loop = Place("image", frozenset({"image"})), "for image in data.images"
                self.inputs.add("image")
            elif unit == "row":
                place, loop = Place("row"), f"for row in data.{min(sides)}"
            self.phrases[method] = f"{method} called for each {unit}"
        names = [each.name for each in parameters if sides and is_data(each, place)]
        codes = self.data(self.roles(names, sides, parameters, place), place)
        for each in parameters:
            if each.name not in codes:
                role = (
                    "classes"
                    if has_word(each.name, "classes labels categories")
                    and not role_of(each)
                    and not isinstance(each.default, (bool, int, float, str))
                    else role_of(each)
                )
                if code := self.setting(each, role, place):
                    codes[each.name] = code
        ordered = tuple((each.name, codes[each.name]) for each in parameters if each.name in codes)
        positional = sum(
            each.kind is each.POSITIONAL_ONLY and each.name in codes for each in parameters
        )
        return Call(
            method,
            ordered,
            loop,
            positional,
            holds_data=bool(sides) or any("data.images" in code for code in codes.values()),
        )

    def roles(
        self, names: list[str], sides: set[str], parameters: list[Parameter], place: Place
    ) -> dict[str, tuple[str, str | None]]:
        """The side and the field of each name. A name that says its side is taken at its word."""
        required = {each.name for each in parameters if each.default is each.empty}
        fields = {name: field_of_argument(name) for name in names}
        roles = {n: (side, fields[n]) for n, side in sides_of(names).items() if side}
        if len(sides) == 2 and len(names) == 1 and parameters:
            return {names[0]: (BOTH, None)}
        if len(sides) == 1:
            roles = {n: (min(sides), fields[n]) for n in names if fields[n] != "size"}
        shape = self.task.shape

        def lacking(*fields: str | None) -> list[str]:
            return [
                s for s in SIDES if s in sides and all((s, f) not in roles.values() for f in fields)
            ]

        rest = [name for name in names if name not in roles]
        for name in sorted(rest, key=lambda n: fields[n] not in (None, shape)):
            field = fields[name]
            if field in (*OF_OBJECTS, "score") or (field == "box" and shape != "box"):
                roles[name] = (DETECTIONS if field == "score" else OBJECTS, field)
            elif field in (None, shape) or (
                len(names) == 1 or (field == "label" and lacking(None, shape))
            ):
                free = lacking(None, shape)
                if len(free) == 2 and len([n for n in names if n in required]) == 1:
                    roles[name] = (BOTH, None)
                elif free and (name in required or not parameters):
                    costs = {
                        side: n + 0.0
                        for n, side in enumerate(free[:: -1 if field == "label" else 1])
                    }
                    if DETECTIONS in costs and is_in("score|conf", self.clues.about(name)):
                        costs[DETECTIONS] = -1
                    roles[name] = (
                        self.choices.pick(f"the side of {name}", costs),
                        field if field == shape else None,
                    )
            elif field in ("label", "image") and place.group != field:
                free = [
                    side
                    for side in lacking(field, None)
                    if any(s == side and f not in (None, shape) for s, f in roles.values())
                    or (
                        (side, shape) in roles.values()
                        and meaning(next(n for n in roles if roles[n] == (side, shape))).side
                        is None
                    )
                ]
                if free:
                    roles[name] = (free[0], field)
        for name, (side, field) in roles.items():
            if field == "label" and side in lacking(None, shape, "x1", "x", "cx"):
                roles[name] = (side, None)  # such as gt_labels, for all that is labelled
        return {n: roles[n] for n in names if n in roles and self.is_of_use(*roles[n])}

    def is_of_use(self, side: str, field: str | None) -> bool:
        others = {"mask", "keypoints"} - {self.task.shape}
        return field not in others and (side == OBJECTS or field not in OF_OBJECTS)

    def data(self, roles: dict[str, tuple[str, str | None]], place: Place) -> dict[str, str]:
        codes = {}
        for side in SIDES:
            fields = {name: field for name, (owner, field) in roles.items() if owner == side}
            if len(fields) == 1 and place.group != "row":
                codes.update({name: self.whole(side, name, place) for name in fields})
            elif fields:
                codes.update(self.members(side, fields, place))
                self.phrases.setdefault(side, "single values")
        codes.update({name: self.both(place) for name, (side, _) in roles.items() if side == BOTH})
        return codes

    def both(self, place: Place) -> str:
        """One argument that holds both sides."""
        costs = {
            "dict": 0.0,
            "pair": 1,
            "pairs": 1.5,
            "namespace": 2,
            **dict.fromkeys(self.clues.records, 0.5),
        }
        maker = self.choices.pick("holder of both sides", costs)
        inner = place if maker == "pair" else Place("image", place.known | {"image"})
        if maker in ("pair", "pairs"):
            order = self.choices.pick("order of the sides", {SIDES: 0, SIDES[::-1]: 0.5})
            codes = self.data({side: (side, None) for side in SIDES}, inner)
            code = f"({codes[order[0]]}, {codes[order[1]]})"
        else:
            for side in SIDES:
                self.choices.pick(f"{side}' grouping", {"": 0})
            names = [n for n in self.names_in(maker) if any(meaning(n)) and not self.fact(n, inner)]
            has_columns = any(all(meaning(n)) for n in names) and self.choices.pick(
                "columns of both sides", {True: 0, False: 1}
            )
            names = [
                n
                for n in names
                if (meaning(n).field if has_columns else is_listing(n, OBJECTS) and meaning(n).side)
            ]
            facts = {n: self.fact(n, inner) for n in self.names_in(maker)}
            codes = self.data(self.roles(names, set(SIDES), [], inner), inner)
            code = record(maker, {**{n: fact for n, fact in facts.items() if fact}, **codes})
        self.phrases[BOTH] = f"both in one {maker.rstrip('s')}" + " for each image" * (
            maker != "pair"
        )
        if inner.group == place.group:
            return code
        level = self.choices.pick(
            "images of both sides", {"list by image": 0, "dict by image": 1.5}
        )
        return self.nested([level], place.group, code)


def is_data(parameter: Parameter, place: Place | None = None) -> bool:
    role, (side, field) = role_of(parameter), meaning(parameter.name)
    is_column = role in ("each class", "image list", "classes") and (
        side or (place and place.group == "row")
    )
    if role and not is_column:
        # As in update(pred, label). If no side needs it, it is the class to evaluate.
        is_inner = place is not None and place.group != "data"
        return parameter.name == "label" or (parameter.name == "cls" and is_inner)
    if parameter.default is parameter.empty:
        return not has_word(parameter.name, "device format fmt layout size shape verbose")
    if place and place.group == "row" and field in OF_OBJECTS:
        return True
    return (
        parameter.default is None
        and (side is not None or field in OF_OBJECTS)
        and not has_word(parameter.name, "meta name fn")
    )


def field_of_argument(name: str) -> str | None:
    field = meaning(name).field
    if has_word(name, "num n count") and meaning(name).side:
        return "count"
    is_whole = (
        is_path(name)
        or field in ("name", "id")
        or (field == "image" and has_word(name, "per by sample frames"))
    )
    return (
        None
        if is_whole or (has_word(name, "per by") and field == "label")
        else field
        if field in COORDINATES or field
        else None
    )


def rank(name: str, known: str) -> float:
    places = [n for n, word in enumerate(known.split()) if has_word(name, word)]
    return (places[0] / 10 if places else 2) + 0.2 * ("_" in name.strip("_"))
