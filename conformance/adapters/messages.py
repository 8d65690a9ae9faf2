"""JSON in which NaN and the infinities stay themselves."""

import json
from typing import Any

import msgspec

from ..cases.case import CaseInput


def encode(case_input: CaseInput) -> bytes:
    """One line of ASCII."""
    # msgspec is ten times as fast, but writes NaN as null. One null is expected: VOC's caps.
    line = msgspec.json.encode(case_input)
    expected_nulls = case_input["settings"]["max_detections"] is None
    if line.isascii() and line.count(b"null") == expected_nulls:
        return line
    return json.dumps(case_input, separators=(",", ":")).encode()


def decode(text: bytes) -> Any:
    """Raises ValueError if the text is not JSON."""
    try:
        return json.loads(text)
    except RecursionError:
        raise ValueError("nested too deeply") from None
