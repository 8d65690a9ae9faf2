"""What the names in an evaluator's code and docs usually mean."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

DETECTIONS, OBJECTS = SIDES = ("detections", "objects")

SIDE_WORDS = {
    DETECTIONS: "det detection detected pred predict prediction predicted dt result res output out "
    "hyp hypothese proposal found estimate candidate submission guess pd",
    OBJECTS: "gt true truth ground groundtruth target tgt annotation anno annot ann object obj ref "
    "reference actual solution gold expected dataset instance roidb",
}
# Of two fields in one name the earlier here wins: "class_score" is a score, "box_area" an area.
FIELD_WORDS = {
    "one": "objectness",
    "score": "score conf confidence prob probability certainty likelihood",
    "difficult": "difficult difficulty isdifficult diff hard ishard",
    "crowd": "crowd iscrowd crowded group",
    "ignored": "ignore ignored void dontcare",
    "area": "area",
    "visibility": "visibility vis visible",
    "mask": "mask segmentation segm rle bitmap",
    "keypoints": "keypoint kp kpt joint pose skeleton landmark point",
    "label": "label class cls clas category cat cid lbl classname kind species tag",
    "box": "box bbox bb bndbox rect rectangle coord coordinate corner xyxy xywh cxcywh ltrb tlbr ltwh bound roi",
    "size": "size shape wh hw resolution",
    "width": "w width",
    "height": "h height",
    "image": "image img im frame file filename fname sample picture photo imageid stem scene",
    "name": "name",
    "id": "id idx index",
}
CORNER_WORDS = {
    "x1": "x1 xmin left x0 minx xtl",
    "y1": "y1 ymin top y0 miny ytl",
    "x2": "x2 xmax right maxx xbr",
    "y2": "y2 ymax bottom maxy ybr",
    "cx": "cx xc xcenter xcentre centerx centrex xmid",
    "cy": "cy yc ycenter ycentre centery centrey ymid",
    "x": "x",
    "y": "y",
}
COORDINATES = (*CORNER_WORDS, "width", "height")
FLAGS = ("difficult", "crowd", "ignored")
LAYOUTS = {
    ("x1", "y1", "x2", "y2"): "xyxy",
    ("x1", "y1", "x1", "y1"): "xyxy",  # from x0, y0, x1, y1
    ("y1", "x1", "y2", "x2"): "yxyx",
    ("y1", "x1", "y1", "x1"): "yxyx",
    ("x1", "x2", "y1", "y2"): "xxyy",
    ("x", "y", "width", "height"): "xywh",
    ("x1", "y1", "width", "height"): "xywh",
    ("cx", "cy", "width", "height"): "cxcywh",
}


class Meaning(NamedTuple):
    side: str | None
    field: str | None


@lru_cache(maxsize=None)  # noqa: UP033 (Python 3.8)
def words_of(name: str) -> tuple[str, ...]:
    """gtBoxes and gt_boxes give gt and boxes."""
    return tuple(map(str.lower, re.findall(r"[A-Z]?[a-z]+\d*|[A-Z]+(?![a-z])\d*|\d+", name)))


def is_among(word: str, known: str) -> bool:
    singulars = {word, re.sub("s$", "", word), re.sub("es$", "", word), re.sub("ies$", "y", word)}
    return not singulars.isdisjoint(known.split())


@lru_cache(maxsize=None)  # noqa: UP033
def has_word(name: str, known: str) -> bool:
    return any(is_among(word, known) for word in words_of(name))


@lru_cache(maxsize=None)  # noqa: UP033
def meaning(name: str) -> Meaning:
    joined = "".join(words_of(name))
    for corner, known in CORNER_WORDS.items():
        if re.sub("^b?box", "", joined) in known.split():
            return Meaning(None, corner)
    sides = [side for side, known in SIDE_WORDS.items() if has_word(name, known)]
    if not sides and len(words_of(name)) == 1:  # run together, as in detpath or gtboxes
        for side, pattern in ((DETECTIONS, "det|pred|dt|res"), (OBJECTS, "gt|anno|true")):
            if found := re.fullmatch(
                f"(?:{pattern})(path|dir|file|b?box.*|label.*|scores?)", joined
            ):
                return Meaning(side, meaning(found[1]).field)
    fields = (field for field, known in FIELD_WORDS.items() if has_word(name, known))
    return Meaning(sides[0] if sides else None, next(fields, None))


def sides_of(names: Sequence[str]) -> dict[str, str | None]:
    """Two names that claim one thing, as instances and references do, say nothing of their sides."""
    meanings = [meaning(name) for name in names]
    is_one_sided = len({each.side for each in meanings} - {None}) == 1
    return {
        name: None if is_one_sided and meanings.count(own) > 1 else own.side
        for name, own in zip(names, meanings)
    }


def is_path(name: str) -> bool:
    return bool(re.search("path|dir(?!ect\\b)|folder|root|file$|json|csv|xml|txt", name.lower()))


@lru_cache(maxsize=None)  # noqa: UP033
def metric_named(text: str) -> str | None:
    """Such as AP50 for "mAP@.5", AR for a recall of no stated cap, and "other" for a precision."""
    text = "_".join(re.findall(r"[A-Z]?[a-z]+|[A-Za-z]+|[\d.]*\d", re.sub("mA(?=[PR])", "A", text)))
    text = re.sub("average_precisions?|avg_prec[a-z]*", "ap", text.lower())
    text = re.sub("average_recalls?|avg_rec[a-z]*", "ar", text)
    words = text.split("_")
    kind = next(filter(None, (re.fullmatch("(?:m|mean)?(ap|ar)([sml]?)", w) for w in words)), None)
    if kind is None:
        others = "p mp prec precision f f1 tp fp fn num n count npos total iou loss threshold time"
        return "other" if any(is_among(word, others) for word in words) else None
    sizes = [word[0] for word in words[1:] if word in ("s", "m", "l", "small", "medium", "large")]
    if kind[2] or sizes:
        return kind[1].upper() + (kind[2] or sizes[0])
    numbers = [float(each) for each in re.findall(r"\d*\.?\d+", text)]
    if kind[1] == "ar" and len(numbers) == 1 and numbers[0] >= 1:
        return f"AR{numbers[0]:.0f}"
    levels = {round(100 * each if each < 1 else each) for each in numbers}
    levels = {50 if level == 5 else level for level in levels} - {7, 11, 12, 101, 2007, 2010, 2012}
    if levels <= {5095} or 95 in levels and 50 in levels:  # noqa: RUF021
        return kind[1].upper()
    return f"{kind[1].upper()}{min(levels)}"
