"""Keypoints. Rules K1 to K4 of the specification; their metrics are in protocols/coco.py."""

from dataclasses import replace
from functools import partial

from ...columns import whole_if_so
from ...dataset import Detections, Objects
from ...engine.pairs import Screened, everywhere
from ...engine.protocol import Protocol
from ..record import Fields, IouType, Shapes
from .overlap import oks, points_of
from .reading import read_keypoints, review_keypoints


def measure(boxes: Protocol, has_crowds: bool) -> Protocol:
    assert boxes.settings.sigmas
    overlap = Screened(partial(oks, sigmas=boxes.settings.sigmas))
    return replace(boxes, windows=everywhere, overlap=overlap)


def write(records: Objects | Detections) -> Fields:
    assert records.shape is not None
    fields = {"keypoints": [whole_if_so(points.ravel().tolist()) for points in points_of(records)]}
    if isinstance(records, Objects):
        fields["num_keypoints"] = records.shape["labelled"].tolist()
    return fields


def for_definition(records: Objects | Detections) -> Fields:
    from ...definition.keypoints import Keypoint

    assert records.shape is not None
    poses = [[Keypoint(*point) for point in points] for points in points_of(records).tolist()]
    if isinstance(records, Objects):
        return {"shape": poses, "num_keypoints": records.shape["labelled"].tolist()}
    return {"shape": poses}


IOU_TYPE = IouType(
    name="keypoints",
    measure=measure,
    overlap_name="OKS",
    has_skeleton=True,
    shapes=Shapes(
        keys=("keypoints", "num_keypoints"),
        per_image_key="keypoints",
        read=read_keypoints,
        review=review_keypoints,
        write=write,
        for_definition=for_definition,
    ),
)
