"""The code for one value of a row, and for a column of them."""

from __future__ import annotations

import re

from .choices import Choices
from .clues import Clues, is_in, layouts_in
from .convention import Task
from .words import COORDINATES, DETECTIONS, FLAGS, meaning

COUNTED_FROM = (
    r"(\b(label|class|categor|ids?\b)[^.\n]{0,40}?((from|start\w* (at|with)) (N)\b|\b(N) ?\.\."
    r"|\b(N)[- ](based|indexed))|\b(N)[- ](based|indexed) (label|class|categor))"
)
FROM_ZERO, FROM_ONE = (COUNTED_FROM.replace("N", base) for base in ("0|zero", "1|one"))
BACKGROUND = r"background|\bbg\b"
NORMALISED = r"normali[sz]ed|relative to|fractions? of the image|xywhn"

LABELS = {
    "from 0": "{}.index",
    "from 1": "{}.index + 1",
    "as names": "{}.name",
    "as category ids": "{}.id",
}
IMAGES = {"id": "{}.id", "index": "{}.index", "name": "{}.name", "file name": '{}.name + ".jpg"'}
MASKS = {
    "bitmaps": "row.bitmap()",
    "compressed RLE": "row.rle()",
    "in COCO's forms": 'row.given["segmentation"]',
    "as text spans": "row.spans()",
}
KEYPOINTS = {
    "x, y, visibility": "row.keypoints()",
    "x, y": "row.keypoints(2)",
    "flat": 'row.given["keypoints"]',
}
PLACES = {"x1": 0, "y1": 1, "x2": 2, "y2": 3, "x": 0, "y": 1, "cx": 0, "cy": 1, "width": 2, "height": 3}  # fmt: skip


class Fields:
    """Notes in `inputs` and `phrases` what it has given to the evaluator."""

    def __init__(self, clues: Clues, task: Task, choices: Choices) -> None:
        self.clues, self.task, self.choices = clues, task, choices
        self.inputs: set[str] = set()
        self.phrases: dict[str, str] = {}
        self.about: dict[str, str] = {}  # what its docs say of each side's argument
        self.has_count = False  # of classes, so that labels are indices
        self.is_text = False  # the rows go into files

    def alike(
        self, side: str, name: str, costs: dict[str, float], hints: dict[str, float] | None = None
    ) -> str:
        return self.choices.pick_alike(f"{side}' {name}", costs, f"{DETECTIONS}' {name}", hints)

    def library(self, side: str, must_stack: bool = False) -> str:
        clues = self.clues
        costs = {} if must_stack else {"lists": 0.5, "tuples": 2.5}
        if "numpy" in clues.packages or clues.says("array"):
            costs["numpy"] = (
                0 if clues.promises(r"array|numpy|\(\w, ?\d\)") or clues.uses("shape") else 0.7
            )
        if "torch" in clues.packages or clues.uses("clone", "cpu", "detach", "numel"):
            costs["torch"] = -1 if clues.promises("tensor|torch") else 0.6
        return "lists" if self.is_text else self.alike(side, "library", costs)

    def label_kind(self) -> str:
        clues = self.clues
        costs = {
            "from 0": 0.0,
            "from 1": -0.5 if clues.says(f"{FROM_ONE}|{BACKGROUND}") else 1,
            "as names": 1,
        }
        if not self.has_count:
            costs["as category ids"] = -0.2 if clues.uses("category_id") else 2
            if clues.promises(r"(class|label|category)[ _]names?|(label|class)\w*\W+str\b"):
                costs["as names"] = -0.3
        costs.update({f"as in its {name}": 0.8 for name in clues.class_lists})
        kind = self.choices.pick("labels", costs)
        self.phrases["labels"] = f"labels {kind}"
        return kind

    def label(self, category: str) -> str:
        self.inputs.add("label")
        if (kind := self.label_kind()) in LABELS:
            return LABELS[kind].format(category)
        name = kind.split()[-1]
        return f"theirs.{name}[{category}.index{' + 1' * self.clues.class_lists[name]}]"

    def image(self, image: str, is_in_array: bool = False) -> str:
        """An array of floats cannot hold every id."""
        self.inputs.add("image")
        costs = {"id": 0.0, "index": -0.1 if is_in_array else 1, "name": 1.5, "file name": 2}
        if self.is_text:
            costs = {"name": 0, "file name": 2}
        kind = self.choices.pick("images", costs)
        self.phrases["images"] = f"images by {kind}"
        return IMAGES[kind].format(image)

    def box(self, side: str, layouts: tuple[str, ...] = ("xyxy", "xywh", "cxcywh")) -> str:
        clues, costs = self.clues, dict.fromkeys(layouts, 1.0)
        if len(layouts) > 2:
            costs["xyxy" if self.task.shape == "box" or not clues.uses("bbox") else "xywh"] = 0.5
            costs.update({each.layout: 0.3 for each in clues.columns if each.layout in costs})
            costs.update(dict.fromkeys(sorted(clues.noted_layouts), 0.2))
        costs.update({each: 0 for each in clues.promised_layouts if each in costs})
        about = self.about.get(side, "")
        layout = self.alike(side, "layout", costs, dict.fromkeys(layouts_in(about), -1.5))
        scales = {"pixels": 0.0, "normalised": -0.1 if clues.promises(NORMALISED) else 2}
        hints = {
            "pixels": -2.0 * is_in("pixel|absolute", about),
            "normalised": -2.1 * is_in(NORMALISED, about),
        }
        is_normalised = self.alike(side, "scale", scales, hints) == "normalised"
        self.phrases[f"{side}' boxes"] = f"{'normalised ' * is_normalised}{layout}"
        return f'row.box("{layout}"{", normalised=True" * is_normalised})'

    def box_as_one_value(self, side: str, key: str) -> str:
        """A list, or a record with a field for each coordinate."""
        if key in ("xyxy", "xywh", "cxcywh"):
            return self.box(side, (key,))
        makers = {name: [p.name for p in found] for name, found in self.clues.records.items()}
        makers["dict"] = self.clues.keys
        corners = {
            name: [k for k in keys if meaning(k).field in COORDINATES]
            for name, keys in makers.items()
        }
        costs = {name: 1.0 for name, keys in corners.items() if len(keys) >= 4}
        costs.update({name: -1 for name in costs if len(makers[name]) == 4})
        maker = self.choices.pick("a box's type", {"list": 0, **costs})
        if maker == "list":
            return self.box(side)
        keys = corners[maker]
        return record(maker, {k: self.value(side, str(meaning(k).field), k, keys) for k in keys})

    def value(self, side: str, field: str, key: str = "", keys: list[str] | None = None) -> str:
        """`keys` are those beside this one, which say what x or width means."""
        self.inputs.add(field)
        beside = {meaning(each).field for each in keys or ()}
        if field in ("width", "height") and (
            meaning(key).field != field or is_of_image(key, beside)
        ):
            return f"row.image.{field}"
        if field in COORDINATES:
            if "x2" in beside or (field[-1] == "1" and "width" not in beside):
                is_far = field[-1] == "1" and field[0] + "0" in (keys or ()) and key == field
                return f"{self.box(side, ('xyxy',))}[{PLACES[field] + 2 * is_far}]"
            layouts = (
                ("cxcywh",)
                if "cx" in beside
                else ("xywh",)
                if "x1" in beside
                else ("xywh", "cxcywh")
            )
            return f"{self.box(side, layouts)}[{PLACES[field]}]"
        if field in FLAGS:
            kind = self.choices.pick(
                "flags", {"bool": 0.0, "int": -0.1 if self.is_text or not key else 0.5}
            )
            return f"row.{field}" if kind == "bool" else f"int(row.{field})"
        if field == "box":
            return self.box_as_one_value(side, key) if key else self.box(side)
        if field == "mask":
            return MASKS[self.mask_form(side)]
        if field == "keypoints":
            return KEYPOINTS[self.keypoint_form(side)]
        if field == "label" and not re.search("name", key.lower()):
            return self.label("row.category")
        if field in ("label", "name"):
            self.inputs.add("label")
            return "row.category.name"
        if field == "image":
            return self.image("row.image", not key and self.library(side) in ("numpy", "torch"))
        if field == "size":
            return self.size("row.image", key)
        return {
            "score": "row.score" if side == DETECTIONS else "1",
            "area": "row.area",
            "visibility": 'row.given["keypoints"][2::3]',
            "labelled": 'row.given["num_keypoints"]',
            "id": 'row.given.get("id")',
            "one": "1",
        }[field]

    def size(self, image: str, key: str) -> str:
        is_height_first = re.search("shape|hw", key) or self.clues.says(r"\bh(eight)?, w(idth)?\b")
        costs = {"width, height": 0.5, "height, width": 0 if is_height_first else 1}
        order = self.choices.pick("image sizes", costs)
        self.phrases["sizes"] = f"image sizes as {order}"
        return "({0}.{1}, {0}.{2})".format(image, *order.split(", "))

    def mask_form(self, side: str) -> str:
        costs = {"bitmaps": 0.5, "compressed RLE": 0 if self.clues.says(r"\brle") else 1}
        costs["in COCO's forms"] = -0.1 if self.clues.uses("frPyObjects") else 3
        if self.clues.uses("split"):
            costs["as text spans"] = 0
        form = self.alike(side, "masks", costs)
        self.phrases[f"{side}' masks"] = f"masks {form}"
        return form

    def keypoint_form(self, side: str) -> str:
        costs = {"x, y, visibility": 0.0, "x, y": 1, "flat": 1}
        if side != DETECTIONS and "visibility" not in map(
            field_of, self.clues.keys + self.clues.parameter_names
        ):
            del costs["x, y"]
        form = self.alike(side, "keypoints", costs)
        self.phrases[f"{side}' keypoints"] = f"keypoints {form}"
        return form

    def column(self, side: str, field: str, key: str, rows: str, keys: list[str]) -> str:
        value = self.value(side, field, key, keys)
        code = f"[{value} for row in {rows}]"
        if value.endswith(".name") or ".name +" in value or value.startswith(("theirs.", "{")):
            return code
        if field == "mask":
            if value != MASKS["bitmaps"]:
                return code
            kind = self.choices.pick("bitmaps", {"bool": 0, "uint8": 1})
            code = f"np.array({code}, dtype={'bool' if kind == 'bool' else 'np.uint8'})"
            code += ".reshape(-1, image.height, image.width)" if "image." in rows else ""
            return f"torch.from_numpy({code})" if self.library(side) == "torch" else code
        points = 'len(case["settings"].get("sigmas", range(17)))'
        shapes = {
            "row.keypoints()": f"{points}, 3",
            "row.keypoints(2)": f"{points}, 2",
            KEYPOINTS["flat"]: f"3 * {points}",
        }
        shape = {"box": "4", "size": "2", "visibility": points}.get(field, shapes.get(value, ""))
        is_whole = field in ("label", "image", "id", "labelled") or value.startswith("int(")
        kind = "int" if is_whole else "bool" if field in FLAGS else "float"
        if (
            not shape
            and self.choices.pick("columns of one value", {"flat": 0, "n by 1": 4}) != "flat"
        ):
            shape = "1"
        return self.array(side, code, kind, shape)

    def array(self, side: str, code: str, kind: str, shape: str = "") -> str:
        library = self.library(side)
        if library == "numpy":
            code = f"np.array({code}, dtype={kind})"
        elif library == "torch":
            code = f"torch.tensor({code}, dtype=torch.{kind.replace('int', 'long')})"
        else:
            return code
        self.phrases[f"{side}' library"] = library
        return f"{code}.reshape(-1, {shape})" if shape else code


def field_of(name: str) -> str | None:
    return meaning(name).field


def is_of_image(key: str, beside: set[str | None]) -> bool:
    return (
        bool(re.search("im", key.lower())) or beside.isdisjoint({"x", "cx", "x1"}) or "x2" in beside
    )


def record(maker: str, values: dict[str, str]) -> str:
    """`maker` is dict, namespace, DataFrame, or the name of one of the evaluator's classes."""
    if maker in ("dict", "DataFrame"):
        code = "{" + ", ".join(f'"{key}": {value}' for key, value in values.items()) + "}"
        return code if maker == "dict" else f"pd.DataFrame({code})"
    name = "SimpleNamespace" if maker == "namespace" else f"theirs.{maker}"
    return f"{name}({', '.join(f'{key}={value}' for key, value in values.items())})"
