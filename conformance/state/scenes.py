"""The data that the sequences of calls are made on. It has no ties, and no other convention."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from ..cases.case import CaseInput
from ..cases.edits import with_settings
from ..suite.generated.draft import Draft, Place
from ..suite.generated.grid import GOOD_FIT, add_found, add_mixture, cell, room_for
from ..suite.generated.recipe import Recipe, input_from
from ..suite.scope import Scope
from .calls import only_images

# Image ids, in batches of one length. Rows are listed in this order too.
FIRST, UNDETECTED, WITHOUT_OBJECTS, BLANK, SECOND, THIRD = (
    range(start, start + 4) for start in range(1, 25, 4)
)
REST = range(25, 57)
CELLS = 3


class Scene(NamedTuple):
    data: CaseInput
    other: CaseInput  # with the same image ids and classes

    @property
    def sample(self) -> CaseInput:
        return only_images(self.data, [*FIRST, *SECOND])


def scenes(scope: Scope) -> Iterator[Scene]:
    """Each asks less than the one before, for an evaluator that declines that."""
    for classes, has_ignored in ((3, True), (3, False), (1, False)):
        both = []
        for is_other in (False, True):
            make = partial(drawn, classes=classes, has_ignored=has_ignored, is_other=is_other)
            recipe = Recipe(f"state {is_other}", "", "", "", make)
            both.append(input_from(recipe, scope.protocol, scope.iou_type, scope.seed))
        yield Scene(*(with_settings(each, **scope.variant) for each in both))


def drawn(draft: Draft, classes: int, has_ignored: bool, is_other: bool) -> CaseInput:
    """Only the first batch has the second class, and only the second batch the third."""
    for image in range(1, REST.stop):
        place = Place(image)
        if image in UNDETECTED:
            draft.add_object(place, cell(draft, 0))
        elif image in WITHOUT_OBJECTS:
            draft.add_detection(place, cell(draft, 0), merit=1 + draft.random.fraction())
        elif image not in BLANK:
            add_mixture(draft, place, CELLS if image < REST.start else 2)
        if is_other:  # so that no image is by chance the same in both
            draft.add_object(place, cell(draft, CELLS + 4))
            draft.add_object(place, cell(draft, CELLS + 5))
            draft.add_detection(place, cell(draft, CELLS + 5))
        if image in FIRST or image in SECOND:
            rare = Place(image, min(2 if image in FIRST else 3, classes))
            add_found(draft, rare, CELLS, GOOD_FIT)
            # An image's false alarm is where its like in the other batch has an object to spare.
            spare, alarm = (CELLS + 1, CELLS + 2) if image in FIRST else (CELLS + 2, CELLS + 1)
            draft.add_object(place, cell(draft, spare))
            draft.add_detection(place, cell(draft, alarm))
            if has_ignored and image % 2:
                draft.add_ignored(rare, cell(draft, CELLS + 3))
                draft.add_detection(rare, cell(draft, CELLS + 3), 1 + draft.random.fraction())
    images = range(1, REST.stop)
    return draft.finished(room_for(CELLS + 6), images=images, classes=range(1, classes + 1))
