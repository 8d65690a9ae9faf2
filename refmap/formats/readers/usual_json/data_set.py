"""A COCO data set's boxes."""

from typing import Any, BinaryIO

import msgspec
import numpy as np

from ....engine.cores import each
from ...options import Side
from ...table import Table, numbered, numeric_keys
from ..coco import add_lists
from ..packed import Box, field_arrays
from .pieces import NOT_DECODED, Arrays, Piece, are_exact, content_of, end_to_end, pieces_of


class Annotation(msgspec.Struct, gc=False):
    image_id: float
    category_id: float
    bbox: Box
    id: float = np.nan  # JSON itself has no NaN
    area: float = np.nan
    iscrowd: float = 0.0
    difficult: float = 0.0
    ignore: float = 0.0


class DataSet(msgspec.Struct):
    annotations: list[Annotation]
    images: Any = None
    categories: Any = None


STAND_IN = Annotation(0.5, 0.5, Box(0.0, 0.0, 0.0, 0.0), 0.5, 0.5)  # no valid file has such ids


def read_usual_data_set(stream: BinaryIO, side: Side, source: str) -> Table | None:
    if not side.iou_type.scores_boxes:
        return None
    try:
        data_set, fields = decoded(stream)
    except NOT_DECODED:
        return None
    if not is_plain(fields):
        return None
    return table_of(fields, data_set.images, data_set.categories, side, source)


def table_of(fields: Arrays, images: Any, categories: Any, side: Side, source: str) -> Table:
    locate = numbered(source, "annotation")
    table = Table(
        source,
        "COCO",
        locate,
        numeric_keys(fields["image_id"], "image_id", locate),
        numeric_keys(fields["category_id"], "category_id", locate),
        fields["bbox"],
        side.layout or "xywh",
        area=fields["area"],
        is_crowd=fields["iscrowd"] == 1,
        is_difficult=fields["difficult"] == 1,
        identifier=None if np.isnan(fields["id"]).any() else fields["id"].astype(np.intp),
        images_by="id",
    )
    add_lists(table, images, categories)
    return table


def is_plain(fields: Arrays) -> bool:
    """With nothing to refuse, to warn of, or that a float cannot hold."""
    ids = fields["image_id"], fields["category_id"], np.nan_to_num(fields["id"])
    flags = fields["iscrowd"], fields["difficult"]
    return (
        all(map(are_exact, ids))
        and all(((flag == 0) | (flag == 1)).all() for flag in flags)
        and not fields["ignore"].any()
    )


def decoded(stream: BinaryIO) -> tuple[DataSet, Arrays]:
    """Pieces that hold only annotations are decoded apart, and then the rest of the file.

    A stand-in takes their place there, to show that they lie in the data set's own list, and where.
    """

    def annotations_in(piece: Piece) -> Arrays | None:
        try:
            content = b"[%b]" % content_of(stream, *piece)
            return field_arrays(msgspec.json.decode(content, type=list[Annotation]), Annotation)
        except NOT_DECODED:
            return None

    pieces = pieces_of(stream)
    apart = [None, *each(annotations_in, pieces[1:-1]), None][: len(pieces)]
    rest = b",".join(
        content_of(stream, *piece) if fields is None else msgspec.json.encode(STAND_IN)
        for piece, fields in zip(pieces, apart, strict=True)
    )
    data_set = msgspec.json.decode(rest, type=DataSet)
    others = field_arrays(data_set.annotations, Annotation)

    parts, start = [], 0
    places = np.flatnonzero(others["image_id"] == STAND_IN.image_id).tolist()
    for place, fields in zip(places, filter(None, apart), strict=True):
        parts += [{name: column[start:place] for name, column in others.items()}, fields]
        start = place + 1
    return data_set, end_to_end([*parts, {name: column[start:] for name, column in others.items()}])
