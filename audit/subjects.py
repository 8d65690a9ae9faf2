"""The certifications that make up the audit."""

from typing import NamedTuple

from refmap_conformance.adapters.known.registry import KNOWN
from refmap_conformance.deviations.profiles import OTHER_PROFILES

NEED_TORCH = {"torchmetrics", "pytorch-ignite", "ultralytics", "effdet"}
SLOW = {"pytorch-ignite", "globox", "globox-csv", "mean-average-precision"}


class Subject(NamedTuple):
    evaluator: str
    protocol: str
    iou_type: str = "bbox"

    @property
    def name(self) -> str:
        return ".".join(self)

    @property
    def environment(self) -> str:
        return "torch" if self.evaluator in NEED_TORCH else "light"

    @property
    def is_slow(self) -> bool:
        """It would take minutes on the suite's largest cases, so they are left out."""
        return self.evaluator in SLOW or self in BEYOND

    @property
    def is_main(self) -> bool:
        """The one run of each package for COCO or VOC: boxes, under its own protocol."""
        known = KNOWN[self.evaluator]
        return self == (known.distribution, known.protocol, "bbox") and self not in BEYOND


# Beyond COCO and VOC. The first are the authority for their protocol, or a copy of it.
AUTHORITIES = [
    Subject("lvis", "lvis"),
    Subject("lvis", "lvis", "segm"),
    Subject("dotadevkit", "dota", "obb"),
    Subject("effdet", "openimages"),
]
BEYOND = [*AUTHORITIES, *(Subject(*key) for key in OTHER_PROFILES)]

PACKAGES = {name: known for name, known in KNOWN.items() if known.distribution}
COCO_OR_VOC = {
    name: known
    for name, known in PACKAGES.items()
    if name not in {each.evaluator for each in AUTHORITIES}
}
SPECIMENS = [Subject(name, known.protocol) for name, known in KNOWN.items() if name not in PACKAGES]
SUBJECTS = [
    *(Subject(name, known.protocol) for name, known in COCO_OR_VOC.items()),
    Subject("mean-average-precision", "coco"),
    Subject("mmeval", "coco"),
    Subject("mean-average-precision", "voc2007"),
    Subject("object-detection-metrics", "voc2007"),
    Subject("mmeval", "voc2007"),
    *(
        Subject(name, "coco", iou_type)
        for iou_type in ("segm", "keypoints")
        for name, known in COCO_OR_VOC.items()
        if iou_type in known.iou_types
    ),
    *BEYOND,
]
