"""The numbers in points, and what they mean in words."""

from collections.abc import Iterator

from ..engine.protocol import Value
from ..plain_text import counted
from .record import Difference, Findings, Interval

RARE_BELOW = 5  # images. About one resample in 50 loses a class that is in four.
FEW_IMAGES = 100


def points(value: Value, digits: int, sign: str = "") -> str:
    return "n/a" if value is None else f"{round(100 * value, digits) + 0.0:{sign}.{digits}f}"


def span(interval: Interval, digits: int, sign: str = "") -> str:
    if interval is None:
        return "n/a"
    return f"[{points(interval[0], digits, sign)}, {points(interval[1], digits, sign)}]"


def verdict(difference: Difference, digits: int) -> str:
    """Of the headline metric, and then of the others that have an interval."""
    value, first, later = difference.metrics.get("AP"), difference.baseline, difference.model
    if value is None:
        return f"{later} and {first} cannot be compared: AP is undefined."
    amount = f"{points(abs(value), digits)} points of AP {'above' if value > 0 else 'below'}"
    text = f"{later} is {amount} {first}" if value else f"{later} has the same AP as {first}"
    if not difference.intervals:
        return f"{text}. With no resamples, the noise is unknown."
    interval = span(difference.intervals["AP"], digits, "+")
    if difference.is_clear["AP"]:
        text += f". That is clear of the noise: its interval, {interval}, excludes 0."
    else:
        text += f". That is within the noise: its interval, {interval}, includes 0."
    for name, is_clear in difference.is_clear.items():
        if name != "AP":
            text += (
                f" The difference in {name} is {'clear of' if is_clear else 'within'} the noise."
            )
    return text


def conclusions(findings: Findings, digits: int) -> Iterator[str]:
    yield from (verdict(each, digits) for each in findings.differences)
    if findings.resamples:
        yield (
            f"The 95 % intervals come from {findings.resamples:,} resamples of the "
            f"{counted(findings.image_count, 'image')}. They measure the noise of the test set, "
            "and not of training: another training run may differ by more."
        )


def warnings(findings: Findings) -> Iterator[str]:
    models = findings.models
    for warning in dict.fromkeys(warning for model in models for warning in model.warnings):
        names = [model.name for model in models if warning in model.warnings]
        yield warning if len(names) == len(models) else f"{', '.join(names)}: {warning}"
    if not findings.resamples:
        return
    if findings.image_count < FEW_IMAGES:
        yield f"with fewer than {FEW_IMAGES} images, the intervals are rough"
    if findings.rare_classes:
        scored = sum(count > 0 for count in findings.object_counts.values())
        yield (
            f"of the {scored:,} classes scored, {len(findings.rare_classes):,} are in fewer than "
            f"{RARE_BELOW} images each. Resamples often leave such a class out, so the intervals "
            "are off centre, and less sure than they claim"
        )


def citation(findings: Findings, digits: int) -> str:
    """A line to paste into a paper."""

    def claim(name: str, value: Value, interval: Interval, sign: str = "") -> str:
        ends = f" {span(interval, digits, sign)}" if interval else ""
        return f"{name} {points(value, digits, sign)}{ends}"

    claims = [claim(e.name, e.metrics.get("AP"), e.intervals.get("AP")) for e in findings.models]
    claims += [
        claim(label(each), each.metrics.get("AP"), each.intervals.get("AP"), "+")
        for each in findings.differences
    ]
    what = "AP [95 % bootstrap interval]" if findings.resamples else "AP"
    return f"{what}: {'; '.join(claims)} ({findings.signature})"


def label(difference: Difference) -> str:
    return f"{difference.model} - {difference.baseline}"
