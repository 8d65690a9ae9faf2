"""Reads what an evaluator sent back, the same way for every transport."""

import re
from difflib import get_close_matches
from reprlib import Repr

from ..cases.case import Answer
from .interface import Declined, Failed, Reply

METRIC = re.compile(r"A[PR](50|75|s|m|l)?|AP[rcf]|AR[1-9][0-9]*")
NOT_FINITE = ("NaN", "Infinity", "-Infinity")  # as strings, for languages with strict JSON
LONGEST_MESSAGE = 1000

USUAL_METRICS = "AP AP50 AP75 APs APm APl APr APc APf AR AR1 AR10 AR100 AR50 AR75 ARs ARm ARl"
SPELLINGS = {name.lower(): name for name in USUAL_METRICS.split()} | {
    "ap5095": "AP",
    "ap5": "AP50",
    "averageprecision": "AP",
    "meanap": "AP",
    "classes": "classes",
    "perclass": "classes",
    "apperclass": "classes",
}


class Garbage(ValueError):
    """Why a reply is not one."""


def reply_of(decoded: object, stderr: str = "") -> Reply:
    """From {"AP": 0.5, ...}, {"declined": reason} or {"error": message}. Never raises."""
    if not isinstance(decoded, dict):
        what = "nothing" if decoded is None else brief(decoded)
        return Failed("garbage", f'returned {what}, not a mapping such as {{"AP": 0.5}}', stderr)
    if decoded.get("declined") is not None:
        return Declined(str(decoded["declined"])[:LONGEST_MESSAGE])
    if decoded.get("error") is not None:
        message = str(decoded["error"])[:LONGEST_MESSAGE]
        cause = decoded.get("cause")  # from an adapter that runs a program of its own
        if cause in ("died", "garbage"):
            return Failed("died" if cause == "died" else "garbage", message, stderr)
        return Failed("raised", message, stderr, decoded.get("in_adapter") is True)
    try:
        return Answer(metrics_of(decoded), classes_of(decoded.get("classes")))
    except Garbage as error:
        return Failed("garbage", str(error), stderr)


def metrics_of(reply: dict[str, object]) -> dict[str, float | None]:
    """Other keys are let be, unless one was meant as a metric: that would go untested."""
    metrics = {key: number(value, key) for key, value in reply.items() if METRIC.fullmatch(key)}
    others = [key for key in reply if key not in metrics and key != "classes"]
    for key in others:
        meant = likely_meant(key)
        if meant and meant not in reply:
            raise Garbage(f"{brief(key)} is not a metric: did you mean {meant!r}?")
    if others and not metrics:
        raise Garbage(f"{brief(others[0])} is not a metric: the names are {USUAL_METRICS}")
    return metrics


def likely_meant(key: str) -> str | None:
    spelling = re.sub(r"0\.|[^a-z0-9]", "", key[:100].lower())
    spelling = re.sub(r"^(bbox|segm)?m?(?=a[pr])", "", spelling)
    spelling = re.sub(r"(small|medium|large)$", lambda size: size[0][0], spelling)
    if re.fullmatch(r"ar[1-9][0-9]*", spelling):
        return spelling.upper()
    closest = get_close_matches(spelling, SPELLINGS, n=1, cutoff=0.75)
    return SPELLINGS[closest[0]] if closest else None


def classes_of(given: object) -> dict[int, float | None]:
    if given is None:
        return {}
    if not isinstance(given, dict):
        raise Garbage(f'"classes" must map category ids to AP, not be {brief(given)}')
    for key in given:
        if not re.fullmatch(r"-?[0-9]{1,30}", str(key)):
            raise Garbage(f'"classes" takes category ids as its keys, not {brief(key)}')
    return {int(key): number(value, f"the AP of class {key}") for key, value in given.items()}


def number(value: object, name: str) -> float | None:
    if value is None:
        return None
    if type(value) in (int, float) or value in NOT_FINITE:
        return float(str(value))  # through text, where an integer too large is infinite
    raise Garbage(f"{name} is {brief(value)}, not a number (or None, if it is undefined)")


def brief(value: object) -> str:
    shortener = Repr()
    shortener.maxstring, shortener.maxlevel = 100, 2
    return shortener.repr(value)
