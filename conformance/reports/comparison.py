"""A comparison of two evaluators, as a short report for a terminal."""

from collections import Counter
from collections.abc import Iterator

from refmap.plain_text import counted

from ..adapters import Identity
from ..grading.comparison import DATA, ChangedCase, Comparison, Move
from ..wording import spelt
from .text import first_of

DIRECTIONS = {
    "away": "away from the reference",
    "both": "both ways",
    "neither": "no nearer and no farther",
    "toward": "toward the reference",
}


def comparison_lines(comparison: Comparison) -> Iterator[str]:
    changes = [change for change in comparison.changes if change.case != DATA]
    asked = counted(comparison.asked - comparison.has_data, "case")
    counts = Counter(change.direction for change in changes)
    found = [(key, words) for key, words in DIRECTIONS.items() if key in counts]
    if changes:
        tally = ", ".join(f"{count} {DIRECTIONS[key]}" for key, count in sorted(counts.items()))
        yield f"Answers changed on {len(changes)} of {asked} of {comparison.scope.target}: {tally}."
    else:
        yield f"No answer changed on {asked} of {comparison.scope.target}."
    yield f"  Old: {described(comparison.old)}"
    yield f"  New: {described(comparison.new)}"
    yield f"  Tolerance: {comparison.scope.tolerance:g}"
    if comparison.unanswered:
        yield f"  Answered by neither: {counted(comparison.unanswered, 'case')}"

    for direction, words in found:
        moved = [change for change in changes if change.direction == direction]
        yield from ("", f"{words.capitalize()}:")
        yield from first_of(list(map(change_text, moved)))
    if comparison.has_data:
        moves = [move for each in comparison.changes if each.case == DATA for move in each.moves]
        yield from ("", f"On your data, {counted(len(moves), 'answer')} changed.")
        yield from first_of([f"{move_text(move)}: {DIRECTIONS[move.direction]}" for move in moves])


def described(evaluator: Identity) -> str:
    return f"{evaluator.name} {evaluator.version or ''}".rstrip()


def change_text(change: ChangedCase) -> str:
    tier = "" if change.tier == "required" else f" ({change.tier})"
    move = next((each for each in change.moves if each.direction != "neither"), change.moves[0])
    return f"{change.case}{tier}: {move_text(move)}"


def move_text(move: Move) -> str:
    values = f"{spelt(move.old)} -> {spelt(move.new)}"
    return f"{move.metric} {values} (expected {spelt(move.expected)})"
