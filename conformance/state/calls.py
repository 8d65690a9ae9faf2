"""A sequence of calls, as an input holds it: see adapters/standalone/stateful.py."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal

import msgspec

from refmap.errors import InputError

from ..cases.case import CaseInput
from ..cases.edits import ids_of, keeping, part_of
from ..wording import some_of

Call = dict[str, Any]


def new(on: str) -> Call:
    return {"on": on, "method": "new"}


def update(on: str, images: Iterable[int]) -> Call:
    return {"on": on, "method": "update", "images": list(images)}


def update_with_other(on: str, images: Iterable[int]) -> Call:
    """With other objects and detections for those ids, as from another run."""
    return update(on, images) | {"is_other": True}


def compute(on: str) -> Call:
    return {"on": on, "method": "compute"}


def reset(on: str) -> Call:
    return {"on": on, "method": "reset"}


def merge(on: str, source: str) -> Call:
    return {"on": on, "method": "merge", "source": source}


def completed(calls: Sequence[Call]) -> list[Call]:
    """Instances with no `new` are made first, and `a` is computed last."""
    named = {"a"} | {call[key] for call in calls for key in ("on", "source") if key in call}
    made = {call["on"] for call in calls if call["method"] == "new"}
    return [*map(new, sorted(named - made)), *calls, compute("a")]


def counted_updates(calls: Sequence[Call]) -> list[Call]:
    """Those that the last answer must cover. Raises KeyError if an instance was never made."""
    held: dict[str, list[Call]] = {}
    for call in calls:
        on, method = call["on"], call["method"]
        before = [] if method == "new" else held[on]
        added = held[call["source"]] if method == "merge" else [call] * (method == "update")
        held[on] = [] if method == "reset" else before + added
    return held[calls[-1]["on"]]


def batches_of(calls: Sequence[Call]) -> list[list[int]]:
    return [call["images"] for call in counted_updates(calls)]


def only_images(case_input: CaseInput, image_ids: Iterable[int]) -> CaseInput:
    """With no calls, so it is given in one batch."""
    wanted = set(image_ids)
    images = [row for row in part_of(case_input, "images") if row["id"] in wanted]
    return keeping(in_one_batch(case_input), "images", images)


def in_one_batch(case_input: CaseInput) -> CaseInput:
    return {key: value for key, value in case_input.items() if key not in ("calls", "other")}


def with_calls(data: CaseInput, calls: Sequence[Call], other: CaseInput | None = None) -> CaseInput:
    """Its own images are just those that the last answer must cover."""
    own = [image for batch in batches_of(calls) for image in batch]
    case_input = only_images(data, own) | {"calls": list(calls)}
    if others := [image for call in calls if call.get("is_other") for image in call["images"]]:
        kept = only_images(other or data | data["other"], others)
        case_input["other"] = {key: kept[key] for key in ("ground_truth", "detections")}
    return case_input


def only_updates(case_input: CaseInput) -> CaseInput:
    """The same batches, given to one instance with no other call between them."""
    updates = [update("a", batch) for batch in batches_of(case_input["calls"])]
    return with_calls(case_input, completed(updates))


def may_be_refused(calls: Sequence[Call]) -> bool:
    """A data loader gives no batch without images, and a merge may use its source up."""
    merged = set()
    for call in calls:
        if call.get("images") == [] or call["on"] in merged:
            return True
        merged.add(call.get("source"))
    return False


def call_lines(calls: Sequence[Call]) -> list[str]:
    lines = []
    for call in calls:
        argument = call.get("source", "")
        if "images" in call:
            ids = some_of(list(map(str, call["images"])), 8)
            argument = f"image{'s' * (len(call['images']) > 1)} {ids}" if ids else "no images"
            argument += " of other data" * call.get("is_other", False)
        is_new = call["method"] == "new"
        lines.append(call["on"] + (" = Metric()" if is_new else f".{call['method']}({argument})"))
    return lines


class SavedCall(msgspec.Struct, forbid_unknown_fields=True):
    on: str
    method: Literal["new", "update", "compute", "reset", "merge"]
    images: list[int] = []
    is_other: bool = False
    source: str = ""


def is_well_formed(case_input: CaseInput) -> bool:
    """Whether the last call computes each of the input's images once, and nothing else."""
    calls = case_input["calls"]
    try:
        msgspec.convert(calls, list[SavedCall])
        counted = counted_updates(calls)
        images = sorted(image for call in counted for image in call["images"])
        with_calls(case_input, calls)
    except (msgspec.ValidationError, LookupError, TypeError):
        return False
    is_own = not any(call.get("is_other") for call in counted)
    is_whole = images == sorted(ids_of(case_input, "images"))
    return is_own and is_whole and calls[-1]["method"] == "compute"


def check_calls(name: str, case_input: CaseInput) -> None:
    if not is_well_formed(case_input):
        raise InputError(f"{name}: its calls must end by computing each of its images once")
