"""Fills a script's scratch folder with one case."""

import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from ...cases.inputs import own_settings
from ...suite.scope import VARIANTS
from ..standalone import files, official_files
from .plan import Plan

Writer = Callable[[dict[str, Any], Path], object]


def decline_what_it_cannot_take(case: dict[str, Any], plan: Plan, integers: str | None) -> None:
    # A variant is what the user has declared the script to compute, so it need not be told.
    asked = {name: value for name, value in case["settings"].items() if name not in VARIANTS}
    if "settings" not in plan.places and asked != own_settings(case["protocol"], case["iou_type"]):
        raise NotImplementedError("other settings go only to a command that takes {settings}")
    if integers:
        rows = case["ground_truth"]["annotations"]
        rows = rows + case["detections"] if integers == "both" else rows
        if any(value % 1 for row in rows for value in row.get("bbox", ())):
            raise NotImplementedError("the script takes only whole coordinates")


def fill(folder: Path, case: dict[str, Any], plan: Plan) -> dict[str, Path]:
    """Where each of the script's files is."""
    paths = {name: folder / place for name, place in plan.places.items()}
    results_name = "{class}.txt"
    if "{class}" in paths["dt"].name:
        paths["dt"], results_name = paths["dt"].parent, paths["dt"].name
    copy_in(folder, plan.copies, leaving_out=set(paths.values()))
    for path in paths.values():
        path.parent.mkdir(parents=True, exist_ok=True)

    writers = writers_of(results_name)
    writers[plan.views[0]][0](case, paths["gt"])
    writers[plan.views[1]][1](case, paths["dt"])
    if "images" in paths:
        files.write_lines(paths["images"], files.image_stems(case))
    if "labels" in paths:
        official_files.write_open_images_labels(case, paths["labels"])
    if "settings" in paths:
        named = {"protocol": case["protocol"], "iou_type": case["iou_type"]}
        files.write_json(paths["settings"], named | case["settings"])
    return paths


def copy_in(folder: Path, copies: dict[str, str], leaving_out: set[Path]) -> None:
    """The user's own inputs and results, in the places of ours, must not come along."""

    def copy(source: Path, target: Path) -> None:
        if target in leaving_out or source.name == ".git":
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        if source.is_file():
            shutil.copy2(source, target)
        elif source.is_dir() and not source.samefile(folder):
            target.mkdir(exist_ok=True)
            for entry in source.iterdir():
                copy(entry, target / entry.name)

    for name, source in copies.items():
        copy(Path(source), folder / name)


def writers_of(results_name: str) -> dict[str, tuple[Writer, Writer]]:
    """For each view: of the ground truth, and of the detections."""

    def text(layout: str) -> tuple[Writer, Writer]:
        return (
            partial(files.write_text_objects, layout=layout),
            partial(files.write_text_detections, layout=layout),
        )

    return {
        "coco": (
            lambda case, path: files.write_json(path, case["ground_truth"]),
            lambda case, path: files.write_json(path, case["detections"]),
        ),
        "voc": (
            files.write_voc_objects,
            lambda case, path: files.write_voc_detections(case, path, results_name),
        ),
        "text": text("xyxy"),
        "text-xywh": text("xywh"),
        "dota": (official_files.write_dota_objects, official_files.write_dota_detections),
        "openimages": (
            official_files.write_open_images_objects,
            official_files.write_open_images_detections,
        ),
    }
