"""What a fault depends on, read off the input that it was shrunk to."""

from ..cases.case import CaseInput, iou_type_of
from ..cases.edits import PARTS, part_of
from ..cases.features import FEATURES, features_of
from ..suite.conventions import conventions_in

# Limits that code tends to have, by accident or by default.
LIMITS = (10, 50, 100, 127, 255, 300, 500, 1000, 1024, 2048, 4096, 10_000, 32_767, 65_535)
THINGS = ("images", "classes", "objects", "detections")  # the parts of an input, for people
# Masks and keypoints are never redrawn, so nothing shows whether a fault needs these.
OF_SHAPES = {
    "area",
    "polygons",
    "uncompressed-rle",
    "compressed-rle",
    "fractional-coordinates",
    "negative-coordinates",
    "outside-image",
    "empty-boxes",
}


def needs(case_input: CaseInput) -> list[str]:
    """What the fault depends on, in words. True only of an input that shrinks no further."""
    counts = {
        things: len(part_of(case_input, part)) for things, part in zip(THINGS, PARTS, strict=True)
    }
    many = [
        f"more than {max(limit for limit in LIMITS if limit < count):,} {things}"
        for things, count in counts.items()
        if count > LIMITS[0]
    ]
    # Shrinking leaves these behind whether the fault needs them or not.
    features = features_of(case_input) - {"over-100-detections"}
    if "no-objects" in features:
        features -= {"no-objects", "class-without-objects", "image-without-objects"}
    if not iou_type_of(case_input).scores_boxes:
        features -= OF_SHAPES
    present = [words for feature, words in FEATURES.items() if feature in features]
    conventions = [each for each in conventions_in(case_input) if each != "tied scores"]
    return list(map(only_with, many + present + conventions))


def only_with(words: str) -> str:
    return f"only with {words}"
