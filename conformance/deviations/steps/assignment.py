"""A matcher that no protocol uses: the assignment with the greatest total overlap."""

from collections import defaultdict, deque

from refmap.engine.protocol import Candidates


def match_greatest_total(
    candidates: Candidates, threshold: float, is_reusable: list[bool]
) -> dict[int, int]:
    overlaps: dict[int, dict[int, float]] = defaultdict(dict)
    matches: dict[int, int] = {}  # reusable objects take whatever is left unassigned
    for detection, candidate, overlap in candidates:
        if overlap >= threshold and is_reusable[candidate]:
            matches.setdefault(detection, candidate)
        elif overlap >= threshold:
            overlaps[detection][candidate] = overlap

    holder: dict[int, int] = {}
    for detection in overlaps:
        holder.update(best_moves(detection, overlaps, holder))
    return matches | {detection: candidate for candidate, detection in holder.items()}


def best_moves(
    newcomer: int, overlaps: dict[int, dict[int, float]], holder: dict[int, int]
) -> dict[int, int]:
    """The most gainful chain in which each detection takes the next one's object.

    Adding detections one at a time in this way keeps the assignment optimal.
    """
    best_gain, best = 0.0, {}
    gain_on_losing: dict[int, float] = {newcomer: 0.0}
    chains: deque[tuple[int, float, dict[int, int]]] = deque([(newcomer, 0.0, {})])
    while chains:
        mover, gain_so_far, moves = chains.popleft()
        for candidate, overlap in overlaps[mover].items():
            if candidate in moves:
                continue
            loser = holder.get(candidate)
            gain = gain_so_far + overlap - (0.0 if loser is None else overlaps[loser][candidate])
            chain = moves | {candidate: mover}
            if gain > best_gain + 1e-12:
                best_gain, best = gain, chain
            if loser is not None and gain > gain_on_losing.get(loser, -1e300) + 1e-12:
                gain_on_losing[loser] = gain
                chains.append((loser, gain, chain))
    return best
