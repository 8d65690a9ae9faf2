"""The engine's formula for shared areas, against shapely and the definition's exact clipping."""

import numpy as np
import pytest
import shapely

from refmap.definition.quadrilaterals import Quadrilateral, shared_area
from refmap.geometry.quadrilaterals.overlap import shared_areas
from refmap.geometry.quadrilaterals.reading import areas, corners_from_centre, sides_cross


def uncrossed(corners):
    return corners[~(sides_cross(corners, 0, 1, 2, 3) | sides_cross(corners, 1, 2, 3, 0))]


@pytest.mark.parametrize("origin", [0, 20_000])
def test_turned_rectangles_against_shapely(origin):
    random = np.random.default_rng(0)
    rows = random.uniform((0, 0, 0.5, 5, -4), (20, 20, 50, 50, 4), (2, 2000, 5))
    first, second = (corners_from_centre(each) + origin for each in rows)
    both = shapely.intersection(shapely.polygons(first - origin), shapely.polygons(second - origin))
    assert np.count_nonzero(shapely.area(both)) > 1000
    assert shared_areas(first, second) == pytest.approx(shapely.area(both), abs=1e-10)


def test_concave_flat_and_touching_shapes_against_exact_fractions():
    """On a small lattice, corners repeat and sides coincide."""
    random = np.random.default_rng(0)
    shapes = uncrossed(random.integers(0, 4, (1500, 4, 2)).astype(float))[:800]
    assert (areas(shapes) == 0).any()
    first, second = shapes[:400], shapes[400:]
    exact = [
        float(shared_area(Quadrilateral(a), Quadrilateral(b)))
        for a, b in zip(first.tolist(), second.tolist(), strict=True)
    ]
    assert shared_areas(first, second) == pytest.approx(exact, abs=1e-14)
