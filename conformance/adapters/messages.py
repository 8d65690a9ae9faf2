"""JSON in which NaN and the infinities stay themselves."""

import json
from typing import Any

import msgspec

from ..cases.case import Question


def encode(question: Question) -> bytes:
    """One line of ASCII."""
    # msgspec is ten times as fast, but writes NaN as null. One null is expected: VOC's caps.
    line = msgspec.json.encode(question)
    expected_nulls = question["settings"]["max_detections"] is None
    if line.isascii() and line.count(b"null") == expected_nulls:
        return line
    return json.dumps(question, separators=(",", ":")).encode()


def decode(text: bytes) -> Any:
    """Raises ValueError if the text is not JSON."""
    try:
        return json.loads(text)
    except RecursionError:
        raise ValueError("nested too deeply") from None
