"""Hashes that tell whether two runs were judged on the same cases."""

from collections.abc import Iterable
from hashlib import sha256

import msgspec

from ..cases.case import Case
from . import suite_cases

SUITES = (
    ("coco", "bbox"),
    ("coco", "segm"),
    ("coco", "keypoints"),
    ("voc2007", "bbox"),
    ("voc2007", "segm"),
    ("voc2010", "bbox"),
    ("voc2010", "segm"),
)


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
