"""The suite as files, for an evaluator that runs elsewhere, and its answers read back."""

import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import mkdtemp
from typing import Literal

import msgspec

from refmap.errors import CannotRun, InputError

from ..cases.case import Case, CaseInput, reference_case
from ..cases.saved import SavedInput
from ..documents import json_bytes, read_document
from ..suite import VERSION
from ..suite.conventions import tier_of
from ..suite.hashes import cases_hash, hash_of
from ..suite.scope import Scope
from ..suite.selection import target_cases
from . import Failed, Identity, Reply, decode, encode, reply_of
from .process import LONGEST_LINE

MANIFEST, CASES, ANSWERS = "export.json", "cases", "answers"


class Manifest(msgspec.Struct, frozen=True):
    """Enough to build the same cases again. Their names, tiers and answers stay behind."""

    format_version: Literal[1]
    suite_version: int
    cases_hash: str
    count: int
    protocol: str
    iou_type: str
    variant: dict[Literal["coordinates", "interpolation"], str]
    without: tuple[str, ...]
    seed: int


def file_name(number: int) -> str:
    return f"{number:04d}.json"


def export(cases: Sequence[Case], scope: Scope, folder: Path) -> None:
    """The folder appears whole or not at all, and never in place of one that holds anything."""
    manifest = msgspec.convert(
        msgspec.structs.asdict(scope)
        | {"format_version": 1, "suite_version": VERSION}
        | {"cases_hash": cases_hash(cases), "count": len(cases)},
        Manifest,
    )
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise CannotRun(f"{folder} is not empty: export to a new folder")
        draft = Path(mkdtemp(dir=folder))
        try:
            write_cases(cases, manifest, draft)
            for name in (CASES, ANSWERS, MANIFEST):
                (draft / name).rename(folder / name)
        finally:
            shutil.rmtree(draft)
    except OSError as error:
        raise CannotRun(f"cannot write {folder}: {error.strerror}") from error


def write_cases(cases: Sequence[Case], manifest: Manifest, folder: Path) -> None:
    (folder / CASES).mkdir()
    (folder / ANSWERS).mkdir()
    for number, case in enumerate(cases, start=1):
        (folder / CASES / file_name(number)).write_bytes(encode(case.question) + b"\n")
    (folder / MANIFEST).write_bytes(json_bytes(manifest))


def read_manifest(folder: Path) -> Manifest:
    return read_document(folder / MANIFEST, Manifest, "the record of an export")


def exported_cases(folder: Path, manifest: Manifest, scope: Scope) -> tuple[list[Case], list[Case]]:
    """The cases that were exported, in their order, and those that the export's tags left out."""
    current = list(target_cases(scope))
    cases = list(filter(scope.includes, current))
    if manifest.suite_version < VERSION:
        cases = list(cases_from_files(folder, manifest, current))
    elif manifest.cases_hash != cases_hash(cases):
        raise InputError(
            f"the export's cases (suite {manifest.suite_version}) are not this refmap's "
            f"(suite {VERSION}): grade it with the refmap that wrote it, or export again"
        )
    return cases, [case for case in current if not scope.includes(case) and case not in cases]


def cases_from_files(folder: Path, manifest: Manifest, current: Sequence[Case]) -> Iterator[Case]:
    """An earlier suite's. A case that this suite lacks takes the reference's answer and tier."""
    by_input = defaultdict(list)
    for case in current:
        by_input[hash_of(case.question)].append(case)
    for number in range(1, manifest.count + 1):
        path = folder / CASES / file_name(number)
        try:
            case_input = decode(path.read_bytes())
            same = by_input[hash_of(case_input)]
            yield (
                same.pop(0) if same else retired_case(f"exported/{path.stem}", case_input, manifest)
            )
        except OSError as error:
            raise InputError(
                f"cannot read {path}: {error.strerror}. An export of an earlier suite is graded "
                f"from its folder {CASES}"
            ) from error
        except (ValueError, OverflowError, msgspec.ValidationError) as error:
            raise InputError(f"{path} is not a case as it was exported: {error}") from error


def retired_case(name: str, case_input: CaseInput, manifest: Manifest) -> Case:
    saved = msgspec.convert(case_input, SavedInput)
    if (saved.protocol, saved.iou_type) != (manifest.protocol, manifest.iou_type):
        raise InputError(f"it is of {saved.protocol} {saved.iou_type}")
    return reference_case(name, case_input, tier_of(case_input))


class RecordedAnswers:
    """Stands in for the evaluator, by reading one file a case."""

    resolution = 0.0

    def __init__(self, folder: Path, exported: Sequence[Case]) -> None:
        if not any(folder.glob("*.json")):
            raise InputError(f"{folder} holds no answers: write one for each case, as 0001.json")
        self.paths = {
            id(case.question): folder / file_name(number)
            for number, case in enumerate(exported, start=1)
        }
        self.identity = Identity(str(folder))

    def ask(self, case_inputs: Iterable[CaseInput]) -> Iterator[Reply]:
        return (read_answer(self.paths[id(case_input)]) for case_input in case_inputs)

    def restart(self) -> None:
        """Files keep no state."""


def read_answer(path: Path) -> Reply:
    """No file is a crash, and no refusal: those are written as {"error": message}."""
    try:
        if path.stat().st_size > LONGEST_LINE:
            return Failed("garbage", f"{path} is larger than {LONGEST_LINE >> 20} MB")
        return reply_of(decode(path.read_bytes()))
    except OSError as error:
        return Failed("died", f"cannot read {path}: {error.strerror}")
    except ValueError as error:
        return Failed("garbage", f"{path} is not JSON: {error}")
