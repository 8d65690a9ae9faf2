"""Reasons not to trust a convention that fits: it may be making up for a fault in the evaluator.

Code that drops its first class fits labels from 1, and code that reads corners as sizes fits
xywh. So a convention must also agree with what the evaluator's docs promise.
"""

from __future__ import annotations

from collections.abc import Iterator

from .fields import BACKGROUND, FROM_ONE, FROM_ZERO, NORMALISED
from .fitting import Fit
from .words import SIDES, meaning

FRACTION = r"fractions? of 1|between 0 and 1|\[0(\.0)?, ?1(\.0)?\]|from 0 to 1"
# These may fail if nothing was guessed that bears on them. The suite then names the fault.
EXCUSABLE = ("last class missed", "wrong class", "classes apart", "wrong image", "false first")


def doubts_about(fit: Fit) -> Iterator[str]:
    for check in (failed_probes, layouts, labels, columns, flags, scale):
        yield from check(fit)


def failed_probes(fit: Fit) -> Iterator[str]:
    clues, taken = fit.trial.subject.clues, fit.choices.taken
    spelt = {each.fields for each in clues.columns}
    is_guessed = any(
        name.startswith(("the role", "the side"))
        or "by class" in str(option)
        or (name.endswith("' columns") and option not in spelt)
        for name, option in taken.items()
    )
    is_named = fit.paths[:1] and (fit.paths[0] in fit.names or fit.paths[0] == ())
    excusable = {*EXCUSABLE} - fit.trial.errors.keys()
    if clues.says(BACKGROUND):
        excusable.discard("last class missed")
    if not is_named:  # it may be a recall
        excusable.discard("false first")
    if fit.failed and (is_guessed or not excusable.issuperset(fit.failed)):
        yield fit.finding()


def layouts(fit: Fit) -> Iterator[str]:
    clues, taken = fit.trial.subject.clues, fit.choices.taken
    # With one option, the keys themselves name the layout.
    chosen = [
        name
        for name in (f"{side}' layout" for side in SIDES)
        if len(fit.choices.offered.get(name, ())) > 1
    ]
    used = {taken[name] for name in chosen}
    promised = clues.promised_layouts
    if promised and not used <= promised and fit.task.shape == "box":
        yield f"it fits {' and '.join(sorted(used))} boxes, but its docs say {' or '.join(sorted(promised))}"
    elif len(used) > 1 and not used <= clues.noted_layouts | {
        each.layout for each in clues.columns
    }:
        yield "it reads objects and detections in different layouts, and does not say so"
    scales = {taken[name] for name in (f"{side}' scale" for side in SIDES) if name in taken}
    is_an_option = any("norm" in name for name in clues.parameter_names)
    if (
        scales == {"pixels"}
        and clues.promises(NORMALISED)
        and not (is_an_option or clues.promises("pixel|absolute"))
    ):
        yield "it fits boxes in pixels, but its docs say that they are normalised"


def labels(fit: Fit) -> Iterator[str]:
    clues, taken = fit.trial.subject.clues, fit.choices.taken
    is_from_one, is_from_zero = clues.says(f"{FROM_ONE}|{BACKGROUND}"), clues.promises(FROM_ZERO)
    counts_only_classes = taken.get("background") is False
    if (
        taken.get("labels") == "from 1"
        and not is_from_one
        and (is_from_zero or not counts_only_classes)
    ):
        yield "it leaves out the label 0, and does not say that it is the background"
    label_from_one = FROM_ONE + r"|(includ\w+|with) (the )?background"
    if taken.get("labels") == "from 0" and clues.promises(label_from_one) and not is_from_zero:
        yield "it fits labels from 0, but its docs say that they start at 1"


def columns(fit: Fit) -> Iterator[str]:
    documented = [each.fields for each in fit.trial.subject.clues.documented_columns]
    for side in SIDES:
        order = fit.choices.taken.get(f"{side}' columns")
        alike = [each for each in documented if order and sorted(each) == sorted(order)]
        if order and alike and order not in alike:
            yield f"it fits {side} as [{', '.join(order)}], but its docs say [{', '.join(alike[0])}]"


def flags(fit: Fit) -> Iterator[str]:
    flag, clues = fit.task.flag, fit.trial.subject.clues
    if not has_flag(fit) and any(
        meaning(name).field == flag and name != "diff" for name in clues.names
    ):
        yield f"it speaks of a {flag} flag, and no way to pass one was found"


def has_flag(fit: Fit) -> bool:
    """Whether it honours the flag, or has a place that is named for it. If not, it is declined."""
    flag = fit.task.flag
    if "flagged" not in fit.wishes:
        return True
    order = fit.choices.taken.get("objects' columns")
    if order is None:
        clues, inputs = fit.trial.subject.clues, fit.convention.inputs
        in_code = (*clues.identifiers, *clues.read_names, *clues.strings)
        is_read = any(meaning(name).field == flag and " " not in name for name in in_code)
        return flag in inputs and (is_read or bool(inputs & {"whole case", "XML"}))
    return flag in order and any(order == each.fields for each in fit.trial.subject.clues.columns)


def scale(fit: Fit) -> Iterator[str]:
    clues = fit.trial.subject.clues
    if (
        fit.scale == 100
        and clues.promises(rf"(return|\bm?AP\b)[^.]*({FRACTION})")
        and not clues.promises("percent|100")
    ):
        yield "it gives percentages, but its docs promise a fraction"
