"""The evaluators that can be named by name alone."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Known:
    module: str  # inside refmap_conformance
    distribution: str | None  # to install, and to report the version of
    protocol: str = "coco"  # the default
    iou_types: tuple[str, ...] = ("bbox",)
    adapter: str = "evaluate"  # its name in the module


def package(name: str, protocol: str, iou_types: tuple[str, ...] = ("bbox",)) -> Known:
    return Known(f"adapters.known.{name.replace('-', '_')}", name, protocol, iou_types)


def with_state(known: Known) -> Known:
    return replace(known, adapter="Metric")


BOXES_AND_MASKS = ("bbox", "segm")
EVERY_TYPE = (*BOXES_AND_MASKS, "keypoints")

KNOWN = {
    "pycocotools": package("pycocotools", "coco", EVERY_TYPE),
    "faster-coco-eval": package("faster-coco-eval", "coco", EVERY_TYPE),
    "hotcoco": package("hotcoco", "coco", EVERY_TYPE),
    "ultrafast-pycocotools": package("ultrafast-pycocotools", "coco", EVERY_TYPE),
    "vernier": package("vernier", "coco", EVERY_TYPE),
    "supervision": with_state(package("supervision", "coco", EVERY_TYPE)),
    "torchmetrics": with_state(package("torchmetrics", "coco", BOXES_AND_MASKS)),
    "pytorch-ignite": with_state(package("pytorch-ignite", "coco")),
    "ultralytics": package("ultralytics", "coco", EVERY_TYPE),
    "tidecv": package("tidecv", "coco", BOXES_AND_MASKS),
    "globox": package("globox", "coco"),
    "globox-csv": Known("adapters.known.globox_csv", "globox"),
    "mean-average-precision": with_state(package("mean-average-precision", "voc2010")),
    "object-detection-metrics": package("object-detection-metrics", "voc2010"),
    "mmeval": with_state(package("mmeval", "voc2010", BOXES_AND_MASKS)),
    "mmeval-legacy": with_state(Known("adapters.known.mmeval_legacy", "mmeval", "voc2010")),
    "lvis": package("lvis", "lvis", BOXES_AND_MASKS),
    "dotadevkit": package("dotadevkit", "dota", ("obb",)),
    "effdet": package("effdet", "openimages"),
    "list-of-dicts": Known("specimens.list_of_dicts", None, "voc2010"),
    "per-image": Known("specimens.per_image", None, "voc2010"),
    "trapezoid": Known("specimens.trapezoid", None, "voc2010"),
}
