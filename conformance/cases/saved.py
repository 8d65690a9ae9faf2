"""A case as a JSON file, to keep and to replay.

The standard library's json is used because it keeps NaN, where msgspec would write null.
"""

import json
from dataclasses import fields
from pathlib import Path
from typing import Any

import msgspec

from refmap.errors import InputError
from refmap.protocols import checked_settings
from refmap.writing import write_whole

from .case import Answer, Case, Tier, reference_answer
from .features import features_of

FORMAT_VERSION = 1


class Listed(msgspec.Struct):
    id: int


class Image(Listed):
    width: float
    height: float


class Category(Listed):
    name: str


class Annotation(Listed):
    image_id: int
    category_id: int
    bbox: tuple[float, float, float, float]
    area: float


class Detection(msgspec.Struct):
    image_id: int
    category_id: int
    score: float
    bbox: tuple[float, float, float, float] = (0, 0, 0, 0)


class GroundTruth(msgspec.Struct):
    images: list[Image]
    categories: list[Category]
    annotations: list[Annotation]


class SavedSettings(msgspec.Struct, forbid_unknown_fields=True):
    iou_thresholds: list[float]
    max_detections: list[int] | None
    sigmas: list[float] | None = None
    interpolation: str | None = None
    coordinates: str | None = None
    size_ranges: dict[str, tuple[float, float]] | None = None


class SavedInput(msgspec.Struct):
    protocol: str
    iou_type: str
    settings: SavedSettings
    ground_truth: GroundTruth
    detections: list[Detection]


class SavedCase(msgspec.Struct, forbid_unknown_fields=True):
    format_version: int
    name: str
    tier: Tier
    question: SavedInput
    expected: Answer | None
    title: str = ""
    catches: str = ""
    rules: tuple[str, ...] = ()
    working: str = ""
    exact: dict[str, str] = {}


def save_case(case: Case, path: Path | str) -> None:
    document = {field.name: getattr(case, field.name) for field in fields(case)}
    document["expected"] = case.expected and vars(case.expected)
    text = laid_out({"format_version": FORMAT_VERSION, **document})
    write_whole(Path(path), f"{text}\n".encode())


def laid_out(value: Any, indent: str = "") -> str:
    """Indented JSON with one image, object or detection to a line."""
    deeper = indent + "  "
    if isinstance(value, dict) and value:
        lines = [f"{json.dumps(str(key))}: {laid_out(each, deeper)}" for key, each in value.items()]
        opening, closing = "{}"
    elif isinstance(value, list) and value and isinstance(value[0], dict):
        lines = list(map(json.dumps, value))
        opening, closing = "[]"
    else:
        return json.dumps(value)
    body = ",\n".join(deeper + line for line in lines)
    return f"{opening}\n{body}\n{indent}{closing}"


def load_case(path: Path | str) -> Case:
    try:
        return checked_case(json.loads(Path(path).read_bytes()))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise InputError(f"{path} is not a usable saved case: {error}") from error


def checked_case(document: Any) -> Case:
    if not isinstance(document, dict) or not document.keys() >= {"format_version", "question"}:
        raise InputError("it has no format_version or no question")
    if document["format_version"] != FORMAT_VERSION:
        raise InputError(
            f"its format_version is {document['format_version']!r}, and this refmap reads "
            f"{FORMAT_VERSION}: upgrade refmap"
        )
    saved = msgspec.convert(document, SavedCase, str_keys=True)
    case = Case(
        **{field.name: getattr(saved, field.name) for field in fields(Case)}
        | {"question": document["question"]}
    )
    if "trial" in case.question:  # see adapters/standalone/editing.py
        raise InputError("its input has the key `trial`, which would run code and write files")
    checked_settings(saved.question.protocol, saved.question.iou_type)
    try:
        if case.expected is not None:
            reference_answer(case.question)  # refuses an input that was edited into nonsense
        features_of(case.question)
    except (LookupError, TypeError) as error:
        raise InputError(f"a field or a name is missing or unknown: {error}") from error
    return case
