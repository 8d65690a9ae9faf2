"""Hashes that tell whether two runs were judged on the same cases."""

from collections.abc import Iterable
from hashlib import sha256

import msgspec

from refmap.geometry import IOU_TYPES
from refmap.protocols import PROTOCOLS

from ..cases.case import Case
from . import suite_cases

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
    """Changes with what a case asks or expects, and not with its wording."""
    return hash_of([case.tier, case.question, case.exact])[:12]


def cases_hash(cases: Iterable[Case]) -> str:
    return hash_of([(case.name, fingerprint(case)) for case in cases])


def content_hash() -> str:
    """Of every protocol's cases at the default seed. It builds them all, so it is slow."""
    return hash_of([cases_hash(suite_cases(*suite)) for suite in SUITES])
