"""Reads ground truth and detections, from files or memory, into one checked Dataset.

readers/ → a Table for each side → joining/ → shapes.py → Dataset → check/ → oddities.py
"""

from dataclasses import replace
from typing import Any
from zlib import crc32

import numpy as np

from ..dataset import Classes, Dataset
from ..errors import InputError
from ..geometry import iou_type_named
from ..protocols import PROTOCOLS
from ..settings import Settings
from .check import checked
from .check.sample import Reading
from .federated import as_open_images, with_labels
from .inputs import Inputs, origin_of
from .joining import Joins, Rows, assemble, prepared
from .oddities import oddities, refuse_extra_pixel, unread_ignore_keys
from .options import ReadOptions, ignored_unknowns, option, sides
from .readers import read_side
from .readers.class_names import Description, given_description
from .shapes import review_shapes, with_shapes

__all__ = ["Inputs", "ReadOptions", "read", "review"]


def read(ground_truth: Any, detections: Any, iou_type: str, options: ReadOptions) -> Inputs:
    """With as_given, the reading is not checked against the data: that is for test cases too."""
    geometry = iou_type_named(iou_type)
    both = sides(options, geometry)
    if all(isinstance(each, str) and each == "-" for each in (ground_truth, detections)):
        raise InputError("only one of the two inputs can be -, the standard input")
    described = given_description(options.get("class_names"))
    truth = read_side(ground_truth, both[0], described)
    shared = Description(
        None, described.skeleton or truth.skeleton, described.is_yaml or truth.has_polygons
    )
    truth, found = prepared(truth, read_side(detections, both[1], shared), both[0].is_as_given)
    if shared.skeleton and geometry.has_skeleton and found.shape is not None:
        from .readers.yolo import with_visibilities

        found.shape = with_visibilities(found.shape, shared.skeleton)
    truth = as_open_images(truth, found, both, options)
    dataset, joins = assemble(truth, found, both, options, described.classes)
    if geometry.shapes:
        dataset = with_shapes(dataset, geometry.shapes, truth.locate, found.locate)
    cited, doubts = choices(dataset, options, joins), list[str]()
    if not (both[0].is_as_given or both[0].has_given_overlaps):
        dataset, doubts = checked(Reading(dataset, (truth, found), both, joins, options))
    if both[0].needs_classes:
        dataset = with_labels(dataset, truth)
    else:
        objects, detections = in_one_class(dataset.objects), in_one_class(dataset.detections)
        dataset = replace(
            dataset, classes=Classes((1,), ("all",)), objects=objects, detections=detections
        )
        joins = joins._replace(classes_by="none")
    return Inputs(
        dataset,
        cited,
        (origin_of(truth, both[0]), origin_of(found, both[1])),
        joins,
        both[0].is_as_given,
        truth.skeleton.sigmas if truth.skeleton and geometry.has_skeleton else None,
        (*truth.warnings, *found.warnings, *doubts),
    )


def in_one_class(rows: Rows) -> Rows:
    """As pycocotools with useCats=0, which lists the rows class after class: that breaks ties."""
    ordered = rows.take(np.argsort(rows.category, kind="stable"))
    return replace(ordered, category=np.zeros_like(rows.category))


def choices(dataset: Dataset, options: ReadOptions, joins: Joins) -> tuple[str, ...]:
    """The options that change what is scored, as opposed to saying how it was saved."""
    cited = ["class_agnostic"] if options.get("class_agnostic") else []
    if options.get("hierarchy") is not None:
        cited.append("hierarchy")
    if options.get("classes") is not None:
        cited.append(f"classes={briefly(dataset.classes.names)}")
    if joins.image_set or any(options.get(key) is not None for key in ("images", "image_set")):
        cited.append(f"images={count_and_checksum(dataset.images.ids)}")
    if ignored := ignored_unknowns(options):
        cited.append(f"ignore_unknown={','.join(ignored)}")
    return tuple(cited)


def briefly(names: tuple[str, ...]) -> str:
    """The names themselves, if they keep the signature one short line with one meaning."""
    listed = ",".join(names)
    is_plain = listed.isprintable() and {",", "|", "#"}.isdisjoint("".join(names))
    return listed if is_plain and len(listed) <= 30 else count_and_checksum(names)


def count_and_checksum(labels: tuple[object, ...]) -> str:
    return f"{len(labels)}#{crc32(ascii(labels).encode()):08x}"


def review(inputs: Inputs, settings: Settings) -> list[str]:
    """Refuses what has no meaning under these settings, and lists what is odd."""
    dataset, sources = inputs.dataset, [origin.source for origin in inputs.origins]
    geometry = iou_type_named(settings.iou_type)
    record = PROTOCOLS[settings.protocol]
    if lack := record.lacks(dataset):
        agnostic = f"{record.family} needs classes: leave out {option('class_agnostic')}"
        raise InputError(agnostic if "class_agnostic" in inputs.choices else lack)
    if settings.coordinates == "pixel" and geometry.scores_boxes:
        refuse_extra_pixel(dataset, sources, inputs.is_as_given)
    return [
        *inputs.warnings,
        *(oddities(dataset, *sources) if geometry.scores_boxes or geometry.shapes else ()),
        *unread_ignore_keys(dataset, record),
        *record.review(dataset),
        *review_shapes(dataset, settings),
    ]
