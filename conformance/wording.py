"""Numbers and lists, as a sentence needs them."""

from collections.abc import Sequence

from .cases.values import Shown


def some_of(names: Sequence[str], most: int = 3) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def spelt(value: Shown) -> str:
    if value is None:
        return "undefined"
    return value if isinstance(value, str) else f"{value:.9g}"


def mismatch(metric: str, expected: Shown, actual: Shown) -> str:
    return f"{metric}: expected {spelt(expected)}, actual {spelt(actual)}"
