"""Cases that the fit has not seen, made to exercise a cause or to tell two explanations apart."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from random import Random

from refmap.geometry import iou_type_named
from refmap.protocols import default_settings

from ..cases.case import Case, CaseInput, Row, Tier, reference_case
from ..cases.edits import (
    ids_of,
    joined,
    numbered_after,
    part_of,
    with_box,
    with_each,
    with_parts,
    with_settings,
    without_rows,
)
from ..cases.features import features_of
from ..cases.inputs import make_input
from ..suite.conventions import tier_of
from ..suite.generated import random_case
from ..suite.scope import Scope


@dataclass(eq=False)
class FreshCases:
    scope: Scope
    features: frozenset[str]  # those that the evaluator has been tested on
    chance: Random
    made: int = field(default=0, init=False)

    def like(self, originals: Sequence[Case], tier: Tier, tries: int) -> Iterator[Case]:
        """Random cases in turn with variations on the originals, none of a later tier."""
        allowed = {"required", tier}
        for attempt in range(tries):
            if originals and attempt % 3:
                case_input = self.varied(self.chance.choice(originals).question)
            else:
                case_input = self.random("required" if tier == "robustness" else tier)
            is_in_scope = features_of(case_input) <= self.features
            if is_in_scope and (its_tier := tier_of(case_input)) in allowed:
                self.made += 1
                yield reference_case(f"diagnosis/fresh-{self.made}", case_input, its_tier)

    def random(self, tier: Tier) -> CaseInput:
        seed = self.chance.getrandbits(48)
        case = random_case(self.scope.protocol, self.scope.iou_type, seed, tier)
        return self.in_variant(case.question)

    def varied(self, case_input: CaseInput) -> CaseInput:
        changes: list[Callable[[CaseInput], CaseInput]] = [
            self.thinned,
            self.rescored,
            self.doubled,
        ]
        if iou_type_named(self.scope.iou_type).scores_boxes:
            changes += [self.beside_another, self.beside_another, self.nudged]
        for change in self.chance.sample(changes, self.chance.randint(1, 2)):
            case_input = change(case_input)
        return case_input

    def thinned(self, case_input: CaseInput) -> CaseInput:
        part = self.chance.choice(("annotations", "detections"))
        count = len(part_of(case_input, part))
        return without_rows(case_input, part, [self.chance.randrange(count)] if count > 1 else [])

    def rescored(self, case_input: CaseInput) -> CaseInput:
        return with_parts(
            case_input, detections=self.one_changed(case_input["detections"], self.new_score)
        )

    def new_score(self, row: Row) -> Row:
        return row | {"score": round(self.chance.uniform(0.02, 0.98), 3)}

    def one_changed(self, rows: Sequence[Row], change: Callable[[Row], Row]) -> list[Row]:
        chosen = self.chance.randrange(max(len(rows), 1))
        return [change(row) if index == chosen else row for index, row in enumerate(rows)]

    def doubled(self, case_input: CaseInput) -> CaseInput:
        """With its own copy in other images, scored afresh."""
        return beside(case_input, with_each(case_input, detections=self.new_score))

    def beside_another(self, case_input: CaseInput) -> CaseInput:
        return beside(case_input, self.random("required"))

    def nudged(self, case_input: CaseInput) -> CaseInput:
        def nudge(row: Row) -> Row:
            return with_box(
                row, [max(each + self.chance.randint(-3, 3), 0) for each in row["bbox"]]
            )

        return with_parts(case_input, detections=self.one_changed(case_input["detections"], nudge))

    def at_every_scale(self) -> Iterator[Case]:
        """An IoU of exactly 1/2, and of 1: only the boxes' size tells an epsilon from a `>`."""
        is_continuous = default_settings(self.scope.protocol).coordinates != "pixel"
        for power in range(-26, 17, 2) if is_continuous else range(2, 23, 2):
            yield from self.one_pair(2**power, 1 / 2)
            yield from self.one_pair(2**power, 1) if is_continuous else ()

    def against_an_epsilon(self) -> Iterator[Case]:
        """A large epsilon loses the first of these hits, and a small one vanishes in the second."""
        yield from self.one_pair(2, 1 / 2 + 2**-27)
        yield from self.one_pair(2**16, 1 / 2)

    def one_pair(self, side: float, iou: float) -> Iterator[Case]:
        """A square and a part of it, with this IoU without the extra pixel, and with it."""
        if not iou_type_named(self.scope.iou_type).scores_boxes:
            return
        for pixel in (0, 1) if side >= 2 else (0,):
            whole, part = ([0, 0, side - pixel, each - pixel] for each in (side, side * iou))
            case_input = make_input(
                self.scope.protocol,
                "bbox",
                [{"image_id": 1, "category_id": 1, "bbox": whole}],
                [{"image_id": 1, "category_id": 1, "bbox": part, "score": 0.9}],
                image_size=(int(max(side, 640)), int(max(side, 480))),
            )
            if features_of(case_input) <= self.features:
                yield reference_case(f"diagnosis/side-{side:g}", self.in_variant(case_input))

    def in_variant(self, case_input: CaseInput) -> CaseInput:
        return with_settings(case_input, **self.scope.variant)


def beside(case_input: CaseInput, other: CaseInput) -> CaseInput:
    """The other's images, numbered on from the input's own, added to it."""
    other = numbered_after(other, case_input, ("images", "annotations"))
    listed = ids_of(case_input, "categories")
    new_classes = [each for each in part_of(other, "categories") if each["id"] not in listed]
    return joined(case_input, with_parts(other, categories=new_classes))
