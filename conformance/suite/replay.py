"""Finds cases again, by file or by name, to be asked in place of the suite."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from difflib import get_close_matches
from itertools import chain
from pathlib import Path

import msgspec

from refmap.errors import InputError

from ..cases.case import Case, reference_answer
from ..cases.saved import load_case
from .scope import Scope
from .selection import Selection, target_cases, under_variant
from .worked import read_written_case, worked_case

MoreCases = Callable[[Scope], Iterable[Case]]  # those beside the suite that have names


def replay_selection(
    scope: Scope, given: Sequence[str], more: MoreCases = lambda _: ()
) -> Selection:
    """A saved case brings its own protocol. Each was asked for, so conventions count too."""
    by_name = {text: find_case(text, scope, more) for text in given}
    cases = [replace(case, name=text) for text, case in by_name.items()]
    targets = {(case.question["protocol"], case.question["iou_type"]) for case in cases}
    if len(targets) > 1:
        raise InputError("the cases are of different protocols or IoU types: replay them apart")
    [(protocol, iou_type)] = targets
    scope = msgspec.structs.replace(
        scope, protocol=protocol, iou_type=iou_type, strict=True, is_replay=True
    )
    if not any(map(scope.includes, cases)):
        raise InputError("--without leaves none of the cases to replay")
    return Selection(scope, cases)


def find_case(text: str, scope: Scope, more: MoreCases = lambda _: ()) -> Case:
    path = Path(text)
    if path.suffix.lower() == ".toml":
        return under_variant(written_case(path, scope.protocol), scope.variant)
    if path.suffix.lower() == ".json" or path.is_file():
        return under_variant(load_case(path), scope.variant)
    names = []
    for case in chain(target_cases(scope), more(scope)):
        if case.name == text:
            return case
        names.append(case.name)
    close = [name for name in names if name.endswith(f"/{text}")] or get_close_matches(text, names)
    remedy = f"did you mean {close[0]}?" if close else "see `refmap suite list`"
    raise InputError(f"there is no file {text}, and no such case of {scope.target}: {remedy}")


def written_case(path: Path, protocol: str) -> Case:
    try:
        written = read_written_case(path)
        if not written.applies_to(protocol):
            others = ", ".join(written.answers) or "none"
            raise InputError(f"it has no answer for {protocol}, only for: {others}")
        case = worked_case(path.stem, written, protocol)
        if case.expected is not None:
            reference_answer(case.question)  # refuses an input that has no meaning
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, LookupError, ArithmeticError, RecursionError, msgspec.DecodeError) as error:
        raise InputError(f"{path} is not a usable worked case: {error}") from error
    return case
