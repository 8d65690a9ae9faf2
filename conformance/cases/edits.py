"""Changed copies of an input. The original is left as it is."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from .case import CaseInput, Row
from .labels import labels_of, relabelled, with_labels
from .quadrilaterals import stretched_to

Box = Sequence[float]
PARTS = ("images", "categories", "annotations", "detections")


def part_of(case_input: CaseInput, part: str) -> list[Row]:
    rows: list[Row] = case_input[part] if part == "detections" else case_input["ground_truth"][part]
    return rows


def with_parts(case_input: CaseInput, **parts: Sequence[Row]) -> CaseInput:
    """Replaces any of the four lists named in PARTS."""
    lists = {part: list(rows) for part, rows in parts.items()}
    detections = lists.pop("detections", case_input["detections"])
    return case_input | {
        "ground_truth": case_input["ground_truth"] | lists,
        "detections": detections,
    }


def with_each(case_input: CaseInput, **changes: Callable[[Row], Row]) -> CaseInput:
    """Changes every row of the parts named."""
    changed = {
        part: list(map(change, part_of(case_input, part))) for part, change in changes.items()
    }
    return with_parts(case_input, **changed)


def with_settings(case_input: CaseInput, **settings: Any) -> CaseInput:
    return case_input | {"settings": case_input["settings"] | settings}


def keeping(case_input: CaseInput, part: str, rows: Sequence[Row]) -> CaseInput:
    """Only these rows of a part. An image or a class that goes takes its boxes with it."""
    key = {"images": "image_id", "categories": "category_id"}.get(part)
    parts = {part: rows}
    if key:
        ids = {row["id"] for row in rows}
        for boxes in ("annotations", "detections"):
            parts[boxes] = [row for row in part_of(case_input, boxes) if row[key] in ids]
        if part == "categories":
            case_input = relabelled(case_input, {each: each for each in ids})
    return with_parts(case_input, **parts)


def without_rows(case_input: CaseInput, part: str, positions: Collection[int]) -> CaseInput:
    rows = enumerate(part_of(case_input, part))
    return keeping(case_input, part, [row for position, row in rows if position not in positions])


def ids_of(case_input: CaseInput, part: str) -> list[int]:
    return [row["id"] for row in part_of(case_input, part)]


def with_ids(case_input: CaseInput, part: str, ids: Sequence[int]) -> CaseInput:
    """Gives the images, categories or annotations these ids, in the order of their list."""
    listed = list(zip(part_of(case_input, part), ids, strict=False))
    new_id = {row["id"]: new for row, new in listed}
    if part == "images":
        rows = [row | {"id": new, "file_name": f"{new:06d}.jpg"} for row, new in listed]
        return with_parts(referring(case_input, "image_id", new_id), images=rows)
    if part == "categories":
        rows = [row | {"id": new, "name": f"class{new}"} for row, new in listed]
        case_input = referring(relabelled(case_input, new_id), "category_id", new_id)
        return with_parts(case_input, categories=rows)
    return with_parts(case_input, annotations=[row | {"id": new} for row, new in listed])


def numbered_after(case_input: CaseInput, other: CaseInput, parts: Sequence[str]) -> CaseInput:
    """These parts take the ids that follow the other input's, so that the two can be joined."""
    for part in parts:
        start = max(ids_of(other, part), default=0) + 1
        case_input = with_ids(
            case_input, part, range(start, start + len(part_of(case_input, part)))
        )
    return case_input


def joined(case_input: CaseInput, other: CaseInput, parts: Sequence[str] = PARTS) -> CaseInput:
    """The other's rows of these parts follow the input's own."""
    both = {part: part_of(case_input, part) + part_of(other, part) for part in parts}
    labels = {key: places | labels_of(other)[key] for key, places in labels_of(case_input).items()}
    return with_labels(with_parts(case_input, **both), labels)


def referring(case_input: CaseInput, key: str, new_id: Mapping[int, int]) -> CaseInput:
    def change(row: Row) -> Row:
        return row | {key: new_id[row[key]]}

    return with_each(case_input, annotations=change, detections=change)


def with_box(row: Row, box: Box) -> Row:
    """An area that was the box's own follows the box."""
    if "poly" in row:
        return stretched_to(row, box)
    follows = row.get("area") == row["bbox"][2] * row["bbox"][3]
    return row | {"bbox": list(box)} | ({"area": box[2] * box[3]} if follows else {})


def with_boxes(case_input: CaseInput, move: Callable[[Box], Box]) -> CaseInput:
    def change(row: Row) -> Row:
        return with_box(row, move(row["bbox"]))

    return with_each(case_input, annotations=change, detections=change)


def moved_by(case_input: CaseInput, across: int, down: int) -> CaseInput:
    return with_boxes(case_input, lambda box: [box[0] + across, box[1] + down, *box[2:]])


def with_image_size(case_input: CaseInput, width: int, height: int) -> CaseInput:
    return with_each(case_input, images=lambda image: image | {"width": width, "height": height})


def with_scores(case_input: CaseInput, score_at: Callable[[int, int], float]) -> CaseInput:
    """Scores become score_at(place, count), where the lowest distinct score has place 0."""
    ascending = sorted({row["score"] for row in case_input["detections"]})
    new_score = {old: score_at(place, len(ascending)) for place, old in enumerate(ascending)}
    return with_each(case_input, detections=lambda row: row | {"score": new_score[row["score"]]})


def short_score(place: int, count: int) -> float:
    """Spread between 0 and 1, in as few decimals as keep the scores apart."""
    scale: int = 10 ** len(str(count))
    return (place + 1) * scale // (count + 1) / scale
