"""The code for a side that is given whole: in COCO's own form, or as files."""

from __future__ import annotations

import re

from .containers import Containers, Place
from .words import DETECTIONS, OBJECTS, SIDES, has_word, is_path

IN_MEMORY = "in memory"
PLACEHOLDER = r"\{[^{}]*\}|%s"


class Stored(Containers):
    def whole(self, side: str, key: str, place: Place) -> str:
        form = self.alike(side, "form", self.forms(side, key, place))
        if form == IN_MEMORY:
            return self.members(side, {key: None}, place)[key]
        self.phrases[side] = form
        if "COCO" in form:
            return self.coco(side, form)
        if "JSON" in form:
            code = self.members(side, {key: None}, place)[key]
            self.phrases[side] = f"{form} of {self.phrases[side]}"
            if "lines" in form:
                return f'case.new_file("{side}.jsonl", [[json.dumps(each)] for each in {code}])'
            return f'case.new_file("{side}.json", {code})'
        if form == "VOC's XML files":
            self.inputs |= {"image", "label", "difficult", "XML"}
            self.choices.pick("labels", {"as names": 0})
            return self.template("case.voc_folders().annotations", key, "{}.xml")
        self.is_text = True
        try:
            return self.text(side, key, form, place)
        finally:
            self.is_text = False

    def forms(self, side: str, key: str, place: Place) -> dict[str, float]:
        clues = self.clues
        is_file = is_path(key) or clues.promises(rf"\b{key}\b[^\n]{{0,30}}(path|folder|director)")
        costs = {IN_MEMORY: 3.0 if is_file else 0.5}
        if place.group != "data":
            return costs
        if clues.uses("category_id", "loadRes", "COCOeval"):
            is_dataset = clues.uses("annotations", "categories")
            costs["COCO's own form"] = 0 if is_dataset or side == DETECTIONS else 1.5
            if side == OBJECTS and not is_dataset:
                costs["a list of COCO annotations"] = 0
        if clues.uses("loadRes", "COCOeval", "getAnnIds", "loadAnns", "imgToAnns", "getImgIds"):
            costs["a pycocotools COCO"] = 0.2
        if is_file or clues.uses("open", "read_text", "read_csv"):
            files = {"a COCO file": 1.0, "a JSON file": 1.5} if clues.uses("json", "COCO") else {}
            if clues.uses("loads") and clues.says(r"jsonl|json.?lines|(per|each|a) line"):
                files["a file of JSON lines"] = 0.5
            if side == OBJECTS and clues.uses("findall", "getroot", "iter", "bndbox"):
                files["VOC's XML files"] = 0
            if clues.uses("split", "loadtxt", "csv", "read_csv"):
                files["a text file for each class"] = (
                    1 if "XML" in self.inputs or clues.uses("bndbox") else 2
                )
                files["a text file for each image"] = 1.5
                files["a text file"] = 0.5 if clues.uses("csv", "read_csv") else 2
            costs.update({form: cost + (-1.5 if is_file else 1) for form, cost in files.items()})
        return costs

    def coco(self, side: str, form: str) -> str:
        self.inputs |= {"image", "label", "whole case"}
        self.choices.pick("labels", {"as category ids": 0})
        if side == OBJECTS:
            # It has an input for these whether or not it reads them.
            self.inputs |= {"crowd", "area", "difficult"}
        name = "ground_truth" if side == OBJECTS else DETECTIONS
        if form == "a pycocotools COCO":
            truth = "COCO(case.coco_files().ground_truth)"
            return truth if side == OBJECTS else f"{truth}.loadRes(case.coco_files().detections)"
        if form == "a COCO file":
            return f"case.coco_files().{name}"
        return f'case["{name}"]' + '["annotations"]' * (form == "a list of COCO annotations")

    def text(self, side: str, key: str, form: str, place: Place) -> str:
        clues = self.clues
        is_csv = clues.uses("csv", "read_csv") or "," in clues.strings
        separator = self.choices.pick("separator", {" ": 0.5, ",": 0 if is_csv else 2, "\t": 3})
        tail = "" if separator == " " else f", {separator!r}".replace("'", '"')
        self.choices.pick(
            "labels", {"as names": 0.0, "from 0": -0.5 if self.has_count else 1, "from 1": 2}
        )
        if form == "a text file":
            keys = self.keys_of(side, "DataFrame", place)
            keys = {key: field for key, field in keys.items() if field not in ("box", "size")}
            if len(keys) > 3 and self.choices.pick("header", {True: 0, False: 1}):
                values = ", ".join(self.value(side, f, k, [*keys]) for k, f in keys.items())
                names = ", ".join(f'"{each}"' for each in keys)
                code = f"[[{names}], *([{values}] for row in {self.rows(side, place)})]"
                words = f"columns {', '.join(keys)}"
            else:
                code, words = self.table(side, place)
            self.phrases[side] = f"{form} of {words}"
            return f'case.new_file("{side}.{"csv" if is_csv else "txt"}", {code}{tail})'
        each, listing, field = (
            ("image", "images", "image") if "image" in form else ("category", "categories", "label")
        )
        self.inputs.add(field)
        code, words = self.table(side, Place(each, place.known | {field}))
        if side == OBJECTS and "difficult" in clues.strings and "difficult" not in code:
            code = code.replace("] for row", ', *["difficult"] * row.difficult] for row', 1)
            self.inputs.add("difficult")
        self.phrases[side] = f"{form} of {words}"
        found = [s for s in clues.strings if re.fullmatch(rf"[\w-]*({PLACEHOLDER})[\w-]*\.txt", s)]
        patterns = {re.sub(PLACEHOLDER, "{}", name): 0.0 for name in found}
        pattern = self.choices.pick(f"{side}' file names", {**patterns, "{}.txt": 0.1})
        name = 'f"' + pattern.replace("{}", f"{{{each}.name}}") + '"'
        folder = f"case.new_files({{{name}: {code} for {each} in data.{listing}}}{tail})"
        return self.template(folder, key, pattern)

    def template(self, folder: str, key: str, pattern: str) -> str:
        """A folder, or a path in it with a gap for the file's name."""
        is_formatted = self.clues.says(rf"{key}\.format") or has_word(key, "template pattern")
        costs = {
            "a folder": 0.5,
            "{}": 0 if is_formatted else 1,
            "%s": 2,
            "a folder/": 2,
            "a Path": 2,
        }
        style = self.alike(SIDES[f"{DETECTIONS}' path" in self.choices.taken], "path", costs)
        if style in ("a folder", "a Path"):
            return folder if style == "a folder" else f"Path({folder})"
        return f'{folder} + "/{"" if style == "a folder/" else pattern.replace("{}", style)}"'
