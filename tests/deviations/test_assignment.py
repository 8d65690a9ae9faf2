from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refmap_conformance.deviations.steps.assignment import match_greatest_total

ROW = st.lists(st.integers(0, 20).map(lambda step: step / 20), min_size=4, max_size=4)


@given(st.lists(ROW, min_size=4, max_size=4))
def test_the_total_is_the_greatest_of_any_assignment(overlaps):
    pairs = [(d, o, overlaps[d][o]) for d in range(4) for o in range(4)]
    matches = match_greatest_total(pairs, 0.5, [False] * 4)
    best = max(
        sum(overlaps[d][o] for d, o in enumerate(objects) if overlaps[d][o] >= 0.5)
        for objects in permutations(range(4))
    )
    assert len(set(matches.values())) == len(matches)
    assert sum(overlaps[d][o] for d, o in matches.items()) == pytest.approx(best)
