"""Changed copies of a question. The original is left as it is."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from .case import Question, Row

Box = Sequence[float]
PARTS = ("images", "categories", "annotations", "detections")


def part_of(question: Question, part: str) -> list[Row]:
    rows: list[Row] = question[part] if part == "detections" else question["ground_truth"][part]
    return rows


def with_parts(question: Question, **parts: Sequence[Row]) -> Question:
    """Replaces any of the four lists named in PARTS."""
    lists = {part: list(rows) for part, rows in parts.items()}
    detections = lists.pop("detections", question["detections"])
    return question | {"ground_truth": question["ground_truth"] | lists, "detections": detections}


def with_each(question: Question, **changes: Callable[[Row], Row]) -> Question:
    """Changes every row of the parts named."""
    changed = {part: list(map(change, part_of(question, part))) for part, change in changes.items()}
    return with_parts(question, **changed)


def with_settings(question: Question, **settings: Any) -> Question:
    return question | {"settings": question["settings"] | settings}


def keeping(question: Question, part: str, rows: Sequence[Row]) -> Question:
    """Only these rows of a part. An image or a class that goes takes its boxes with it."""
    key = {"images": "image_id", "categories": "category_id"}.get(part)
    parts = {part: rows}
    if key:
        ids = {row["id"] for row in rows}
        for boxes in ("annotations", "detections"):
            parts[boxes] = [row for row in part_of(question, boxes) if row[key] in ids]
    return with_parts(question, **parts)


def without_rows(question: Question, part: str, positions: Collection[int]) -> Question:
    rows = enumerate(part_of(question, part))
    return keeping(question, part, [row for position, row in rows if position not in positions])


def ids_of(question: Question, part: str) -> list[int]:
    return [row["id"] for row in part_of(question, part)]


def with_ids(question: Question, part: str, ids: Sequence[int]) -> Question:
    """Gives the images, categories or annotations these ids, in the order of their list."""
    listed = list(zip(part_of(question, part), ids, strict=False))
    new_id = {row["id"]: new for row, new in listed}
    if part == "images":
        rows = [row | {"id": new, "file_name": f"{new:06d}.jpg"} for row, new in listed]
        return with_parts(referring(question, "image_id", new_id), images=rows)
    if part == "categories":
        rows = [row | {"id": new, "name": f"class{new}"} for row, new in listed]
        return with_parts(referring(question, "category_id", new_id), categories=rows)
    return with_parts(question, annotations=[row | {"id": new} for row, new in listed])


def numbered_after(question: Question, other: Question, parts: Sequence[str]) -> Question:
    """These parts take the ids that follow the other question's, so that the two can be joined."""
    for part in parts:
        start = max(ids_of(other, part), default=0) + 1
        question = with_ids(question, part, range(start, start + len(part_of(question, part))))
    return question


def joined(question: Question, other: Question, parts: Sequence[str] = PARTS) -> Question:
    """The other's rows of these parts follow the question's own."""
    both = {part: part_of(question, part) + part_of(other, part) for part in parts}
    return with_parts(question, **both)


def referring(question: Question, key: str, new_id: Mapping[int, int]) -> Question:
    def change(row: Row) -> Row:
        return row | {key: new_id[row[key]]}

    return with_each(question, annotations=change, detections=change)


def with_box(row: Row, box: Box) -> Row:
    """An area that was the box's own follows the box."""
    follows = row.get("area") == row["bbox"][2] * row["bbox"][3]
    return row | {"bbox": list(box)} | ({"area": box[2] * box[3]} if follows else {})


def with_boxes(question: Question, move: Callable[[Box], Box]) -> Question:
    def change(row: Row) -> Row:
        return with_box(row, move(row["bbox"]))

    return with_each(question, annotations=change, detections=change)


def moved_by(question: Question, across: int, down: int) -> Question:
    return with_boxes(question, lambda box: [box[0] + across, box[1] + down, *box[2:]])


def with_image_size(question: Question, width: int, height: int) -> Question:
    return with_each(question, images=lambda image: image | {"width": width, "height": height})


def with_scores(question: Question, score_at: Callable[[int, int], float]) -> Question:
    """Scores become score_at(place, count), where the lowest distinct score has place 0."""
    ascending = sorted({row["score"] for row in question["detections"]})
    new_score = {old: score_at(place, len(ascending)) for place, old in enumerate(ascending)}
    return with_each(question, detections=lambda row: row | {"score": new_score[row["score"]]})


def short_score(place: int, count: int) -> float:
    """Spread between 0 and 1, in as few decimals as keep the scores apart."""
    scale: int = 10 ** len(str(count))
    return (place + 1) * scale // (count + 1) / scale
