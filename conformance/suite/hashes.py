"""Hashes that tell whether two runs were made on the same cases.

After changing a case, record them with `python -m refmap_conformance.suite.hashes`.
"""

import json
from collections.abc import Iterable
from hashlib import sha256
from math import floor, pi
from pathlib import Path

import msgspec

from refmap.geometry import IOU_TYPES
from refmap.protocols import PROTOCOLS

from ..cases.case import Answer, Case
from ..cases.values import values_of
from . import suite_cases

RECORDED = Path(__file__).with_name("hashes.json")
SUITES = [
    (name, iou_type)
    for name, record in PROTOCOLS.items()
    for iou_type in record.defaults
    if iou_type in IOU_TYPES
]


def hash_of(value: object) -> str:
    # MessagePack, since JSON would write NaN and the infinities alike.
    return sha256(msgspec.msgpack.encode(value, order="sorted")).hexdigest()


def fingerprint(case: Case) -> str:
    """Baselines store it, so it never changes. It follows the tier, input and worked answer."""
    return hash_of([case.tier, case.question, case.exact])[:12]


def steady_values(answer: Answer | None) -> dict[str, int | None]:
    """To 1e-7, cut where no simple fraction lies, so that the last bits of a sum do not show."""
    values = values_of(answer) if answer else {}
    return {
        name: floor(value * 1e7 + 1 / pi) if isinstance(value, int | float) else None
        for name, value in values.items()
    }


def cases_hash(cases: Iterable[Case]) -> str:
    return hash_of([(case.name, fingerprint(case), steady_values(case.expected)) for case in cases])


def suite_hash(protocol: str, iou_type: str) -> str:
    """Of its cases at the default seed. One that is registered from outside has none recorded."""
    recorded: dict[str, str] = json.loads(RECORDED.read_bytes())
    return recorded.get(f"{protocol} {iou_type}") or computed_hash(protocol, iou_type)


def computed_hash(protocol: str, iou_type: str) -> str:
    return cases_hash(suite_cases(protocol, iou_type))


if __name__ == "__main__":
    hashes = {" ".join(suite): computed_hash(*suite) for suite in sorted(SUITES)}
    RECORDED.write_text(json.dumps(hashes, indent=2) + "\n")
