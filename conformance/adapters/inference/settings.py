"""The code for the arguments that hold no boxes: classes, thresholds, caps and switches."""

from __future__ import annotations

import re
from inspect import Parameter

from .containers import Place
from .fields import record
from .signatures import parameters_of, role_named, role_of
from .stored import Stored
from .words import has_word, is_path, meaning

SETTINGS = ("class count", "classes", "thresholds", "caps", "sigmas", "score threshold", "IoU type")
ELEVEN, ALL_POINTS = "07|11|eleven", "area|all|every|continuous|integral|201[02]|voc1[02]"


class Settings(Stored):
    def setting(self, parameter: Parameter, role: str | None, place: Place) -> str | None:
        """None leaves the parameter its default."""
        name, is_required = parameter.name, parameter.default is parameter.empty
        if role == "class count":
            extra = self.label_kind() == "from 1" and self.has_background()
            return "len(case.class_ids)" + " + 1" * extra
        if role == "options":
            return self.options(parameter, place)
        if role == "classes":
            return self.classes(parameter)
        if role == "each class":
            self.inputs.add("each class")
            self.phrases["each class"] = "one call for each class that has objects"
            return self.label("wanted")
        if role in ("thresholds", "caps", "sigmas"):
            return getattr(self, role)(parameter)  # type: ignore[no-any-return]
        if role == "image list":
            is_file = is_path(name) or "XML" in self.inputs and not name.endswith("s")  # noqa: RUF021
            if self.choices.pick(name, {"a file": 0.5, "a list": is_file * 1.0}) == "a file":
                return 'case.new_file("images.txt", [[image.name] for image in data.images])'
            return self.of_each_image(self.image("image"), place)
        if meaning(name).field in ("size", "width", "height") and (
            is_required or (parameter.default is None and re.search("im|s$", name))
        ):
            field = meaning(name).field
            code = self.size("image", name) if field == "size" else f"image.{field}"
            return self.of_each_image(code, place)
        if meaning(name).field == "image" and place.group == "image" and not is_path(name):
            return self.image("image")
        if role == "score threshold":
            return 'float("-inf")' if is_required else None
        if role == "per class":
            return "True" if parameter.default is False and name == "class_metrics" else None
        fixed = {
            "image count": "len(data.images)",
            "IoU type": f'"{self.task.iou_type}"',
            "folder": "str(case.new_folder())",
        }
        return (
            fixed.get(role or "")
            or self.switch(parameter)
            or (self.guess(parameter, place) if is_required else None)
        )

    def options(self, parameter: Parameter, place: Place) -> str | None:
        """One argument that holds the settings: a record of its own class, a dict or a namespace."""
        is_required, clues = parameter.default is parameter.empty, self.clues
        makers = {
            name: parameters_of(value)
            for name, value in (vars(clues.module) if clues.module else {}).items()
            if isinstance(value, type) and name in clues.names and role_named(name) == "options"
        }
        if is_required:
            for maker, names in (("dict", clues.keys), ("namespace", clues.attributes)):
                known = [n for n in names if n.isidentifier() and role_named(n) in SETTINGS]
                makers[maker] = [Parameter(n, Parameter.KEYWORD_ONLY) for n in known]
        if not makers:
            return None
        maker = self.choices.pick(parameter.name, {name: n / 2 for n, name in enumerate(makers)})
        codes = {each.name: self.setting(each, role_of(each), place) for each in makers[maker]}
        return record(maker, {k: code.split("? ")[-1] for k, code in codes.items() if code})

    def has_background(self) -> bool:
        is_said = self.clues.says(r"(includ\w+|with|plus|\+) (the )?background|except background")
        return self.choices.pick("background", {False: 0.5, True: 0 if is_said else 1})

    def of_each_image(self, code: str, place: Place) -> str:
        if place.group == "image":
            return code
        is_keyed = "dict by image" in str(self.choices.taken.get("objects' grouping"))
        kind = self.choices.pick(
            "facts of images", {"list by image": 0.5, "dict by image": 1 - is_keyed}
        )
        return self.nested([kind], "data", code)

    def classes(self, parameter: Parameter) -> str:
        name, loop = parameter.name.lower(), "for category in data.categories"
        is_map = bool(re.search("map|dict|2|to_", name)) or isinstance(parameter.default, dict)
        costs = {
            "names": 0.5,
            "labels": 0 if "id" in name else 1,
            "names by label": 2.0 - 2 * is_map,
            "labels by name": 2.1 - 2 * is_map,
        }
        if self.clues.uses("category_id"):
            costs["COCO's records"] = 1.5
        kind = self.choices.pick(parameter.name, costs)
        self.phrases[parameter.name] = f"the classes' {kind}"
        if kind == "COCO's records":
            return 'case["ground_truth"]["categories"]'
        label = self.label("category")
        if kind == "names":
            has_background = self.label_kind() == "from 1" and self.has_background()
            return '["background", *case.class_names]' if has_background else "case.class_names"
        if kind == "labels":
            return f"[{label} {loop}]"
        label = "category.index" if self.label_kind() == "as names" else label
        return (
            f"{{{label}: category.name {loop}}}"
            if kind == "names by label"
            else f"{{category.name: {label} {loop}}}"
        )

    def thresholds(self, parameter: Parameter) -> str:
        code, own = 'case["settings"]["iou_thresholds"]', self.task.settings["iou_thresholds"]
        if self.takes_one(
            parameter,
            is_plural=parameter.name.endswith(("s", "list", "range", "v"))
            and not parameter.name.endswith("thres"),
        ):
            if len(own) == 1:
                self.inputs.add("one threshold")
                return f"{code}[0]"
            self.inputs.add("each threshold")
            self.phrases["each threshold"] = "one call for each threshold"
            return "threshold"
        self.inputs.add("iou_thresholds")
        code = self.sequence(parameter, code)
        default = parameter.default
        is_own = (
            abs(len(default) - len(own)) < 2 if hasattr(default, "__len__") else default is None
        )
        # Its own default is under test too, unless that is another protocol's.
        if (
            is_own
            and len(own) > 1
            and self.choices.pick("default thresholds", {"kept": 0, "replaced": 3}) == "kept"
        ):
            return f"iou_thresholds? {code}"
        return code

    def caps(self, parameter: Parameter) -> str | None:
        code, is_optional = (
            'case["settings"]["max_detections"]',
            parameter.default is not parameter.empty,
        )
        if self.task.settings["max_detections"] is None:
            return None if is_optional else "10**9"
        self.inputs.add("max_detections")
        if self.takes_one(
            parameter,
            is_plural=parameter.default is None
            and len(self.task.settings["max_detections"]) > 1
            and parameter.name.endswith("s"),
        ):
            self.inputs.add("one cap")
            return f"max({code})"
        # Its own default is under test too, unless that is another protocol's.
        own, default = self.task.settings["max_detections"], parameter.default
        is_own = default is None or (is_optional and len({*own} - {*default}) < min(2, len(own)))
        return f"max_detections? {code}" if is_own else code

    def sigmas(self, parameter: Parameter) -> str | None:
        if not self.task.has_skeleton:
            return None
        self.inputs.add("sigmas")
        if parameter.default is parameter.empty:
            return self.sequence(parameter, f'case["settings"].get("sigmas", {self.task.sigmas})')
        return "sigmas? " + self.sequence(parameter, 'case["settings"]["sigmas"]')

    def takes_one(self, parameter: Parameter, is_plural: bool) -> bool:
        if isinstance(parameter.default, (int, float)) or hasattr(parameter.default, "__len__"):
            return not hasattr(parameter.default, "__len__")
        return self.choices.pick(
            f"{parameter.name} is one number", {True: 0.5, False: 1.0 - is_plural}
        )

    def sequence(self, parameter: Parameter, code: str) -> str:
        costs = {"{}": 0.5}
        for package, maker in (("numpy", "np.array({})"), ("torch", "torch.tensor({})")):
            if package in self.clues.packages:
                is_usual = (
                    parameter.name == "sigmas" or package in type(parameter.default).__module__
                )
                costs[maker] = 1 - is_usual
        return self.choices.pick(f"{parameter.name}'s type", costs).format(code)

    def switch(self, parameter: Parameter) -> str | None:
        """An option that chooses the protocol is set by its name, never by the number it gives."""
        name, default, task = parameter.name.lower(), parameter.default, self.task
        if isinstance(default, bool) or default is parameter.empty:
            if re.search(ELEVEN, name):
                return str(task.recall_points == 11)
            if re.search("legacy_coord|plus_?one|inclusive|add_?one", name):
                return str(task.adds_pixel)
        if not re.search(
            "method|mode|interp|metric|year|protocol|style|(ap|map|eval)_?type|dataset", name
        ):
            return None
        wanted = {11: ELEVEN, 101: "coco|101", None: ALL_POINTS}.get(task.recall_points, "$^")
        if isinstance(default, int) and default in (2007, 2010, 2012):
            return "2007" if task.recall_points == 11 else "2012"
        if isinstance(default, str) and re.search(wanted, default.lower()):
            return None
        values = [s for s in self.clues.keys if re.search(wanted, s.lower()) and s != "all"]
        is_other = isinstance(default, str) and re.search(
            f"{ELEVEN}|{ALL_POINTS}|coco|101", default.lower()
        )
        if values and (
            is_other or default is parameter.empty or (default is None and task.recall_points == 11)
        ):
            costs = {each: n + 2.0 * bool(meaning(each).field) for n, each in enumerate(values)}
            return f'"{self.choices.pick(parameter.name, costs)}"'
        return None

    def guess(self, parameter: Parameter, place: Place) -> str | None:
        """For a required parameter whose name says nothing."""
        name = parameter.name
        if is_path(name):
            return "str(case.new_folder())"
        if has_word(name, "device"):
            return '"cpu"'
        if has_word(name, "format fmt layout"):
            formats = [s for s in self.clues.keys if re.search("xy|corner|mid|cent", s)]
            return f'"{self.choices.pick(name, dict.fromkeys(formats, 0.5))}"'
        costs = {"class count": 0.0, "thresholds": 0.5, "classes": 1, "None": 1.5, "False": 2}
        role = self.choices.pick(f"the role of {name}", costs)
        return role if role in ("None", "False") else self.setting(parameter, role, place)
