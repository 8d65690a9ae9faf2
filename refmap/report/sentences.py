"""The numbers in points, and what they mean in words."""

from collections.abc import Iterator

from ..engine.protocol import Value
from ..plain_text import counted
from .record import Difference, Findings, Interval, Model

RARE_BELOW = 5  # images. About one resample in 50 loses a class that is in four.
FEW_IMAGES = 100
NOTHING = 1e-12  # results that agree within this are the same result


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
            f"{len(findings.rare_classes):,} of the {scored:,} classes scored are in fewer than "
            f"{RARE_BELOW} images each. Resamples often leave such a class out, so a model's "
            "own interval is less sure than it claims"
        )
    if names := [model.name for model in models if is_off_centre(model)]:
        yield (
            f"the AP of {', '.join(names)} is far from the middle of its interval, so the line to "
            "cite leaves out the models' own intervals. Resampling lifts the AP of small classes; "
            "in a difference this mostly cancels"
        )


def is_off_centre(model: Model) -> bool:
    """AP is outside the middle half of its interval: the bias is as large as the noise."""
    value, interval = model.metrics.get("AP"), model.intervals.get("AP")
    if value is None or interval is None:
        return False
    low, high = interval
    return abs(value - (low + high) / 2) > (high - low) / 4 + NOTHING


def citation(findings: Findings, digits: int) -> str:
    """A line to paste into a paper."""

    def claim(name: str, numbers: Model | Difference, has_ends: bool, sign: str = "") -> str:
        ends = f" {span(numbers.intervals.get('AP'), digits, sign)}" if has_ends else ""
        return f"{name} {points(numbers.metrics.get('AP'), digits, sign)}{ends}"

    is_resampled = findings.resamples > 0
    are_centred = is_resampled and not any(map(is_off_centre, findings.models))
    claims = [claim(each.name, each, are_centred) for each in findings.models]
    claims += [claim(label(each), each, is_resampled, "+") for each in findings.differences]
    has_intervals = are_centred or (is_resampled and findings.differences)
    what = "AP [95 % bootstrap interval]" if has_intervals else "AP"
    return f"{what}: {'; '.join(claims)} ({findings.signature})"


def label(difference: Difference) -> str:
    return f"{difference.model} - {difference.baseline}"
