"""The evaluators that can be named by name alone."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Known:
    module: str  # inside refmap_conformance; has `evaluate(case)`
    distribution: str | None  # to install, and to report the version of
    protocol: str = "coco"  # the default
    iou_types: tuple[str, ...] = ("bbox",)


EVERY_TYPE = ("bbox", "segm", "keypoints")

KNOWN = {
    "pycocotools": Known("adapters.known.pycocotools", "pycocotools", "coco", EVERY_TYPE),
    "list-of-dicts": Known("specimens.list_of_dicts", None, "voc2010"),
    "per-image": Known("specimens.per_image", None, "voc2010"),
    "trapezoid": Known("specimens.trapezoid", None, "voc2010"),
}
