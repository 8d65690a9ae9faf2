"""How well a convention fits: which probes some number of its result passes."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Callable  # noqa: UP035 (Python 3.8)

from .choices import Choices
from .results import names_of
from .trial import Trial

if TYPE_CHECKING:
    from .results import Path

# A probe's level is 1 at the number for `hit`, and 0 at that for `miss`.
# Without these nothing fits. They tell the layouts apart.
LAYOUT_PROBES: dict[str, Callable[[float], bool]] = {
    "apart": lambda level: abs(level) < 0.08,
    "left edges meet": lambda level: level > 0.12,
    "right edges meet": lambda level: level > 0.12,
}
# These show that classes and images reach it. Each names the input that it needs.
INPUT_PROBES: dict[str, tuple[str, Callable[[float], bool]]] = {
    "first class missed": ("label", lambda level: 0.05 < level < 0.97),
    "last class missed": ("label", lambda level: 0.05 < level < 0.97),
    "wrong class": ("label", lambda level: level < 0.25),
    "classes apart": ("label", lambda level: level > 0.8),
    "wrong image": ("image", lambda level: level < 0.25),
    "l missed": ("image", lambda level: level < 0.9),
}
FINDINGS = {
    "hit": "perfect detections get no number above 0",
    "miss": "missed objects do not lower the number",
    "apart": "boxes that lie apart match, or boxes are not read as they are meant",
    "left edges meet": "boxes with an IoU of 0.62 do not match",
    "right edges meet": "boxes with an IoU of 0.62 do not match",
    "first class missed": "the first class does not count as one of five",
    "last class missed": "the last class does not count as one of five",
    "wrong class": "a detection matches an object of another class",
    "wrong image": "a detection matches an object in another image",
    "classes apart": "one class's false detections count against another",
    "l missed": "the second image does not count",
    "false first": "false detections cost no more with high scores than with low ones",
}


class Fit:
    """`failed` lists the probes that a right convention passes, and `wishes` those that it may not."""

    def __init__(self, trial: Trial, choices: Choices) -> None:
        self.trial, self.choices = trial, choices
        self.convention, self.task = trial.convention, trial.subject.task
        self.gates_passed = 0
        self.names = names_of(trial.numbers("hit"), trial.subject.clues, self.task)
        self.paths = self.candidates()
        self.failed = self.first_gate_failed()
        self.is_connected = not self.failed
        self.wishes: list[str] = []
        if self.is_connected:
            failures = {path: self.failures(path) for path in self.paths}
            self.failed = min(failures.values(), key=len)
            self.paths = [path for path in self.paths if failures[path] == self.failed]
            if self.is_near:
                self.wishes = [name for name, is_met in self.wished().items() if not is_met]

    @property
    def is_near(self) -> bool:
        """One fault of the evaluator's own can make it fail two probes."""
        return self.is_connected and len(self.failed) <= 2

    @property
    def rank(self) -> tuple[bool, int, int]:
        """Lower is better."""
        return not self.is_connected, len(self.failed), len(self.wishes)

    def candidates(self) -> list[Path]:
        """A number that it calls mAP is the one under test, even if another would do better."""
        numbers = self.trial.numbers("hit")
        has_threshold = {
            "one threshold",
            "each threshold",
            "iou_thresholds",
        } & self.convention.inputs
        is_fixed_at_half = len(self.task.settings["iou_thresholds"]) == 1 and not has_threshold
        for wanted in ("AP50", "AP")[:: 1 if is_fixed_at_half else -1]:
            if named := [path for path, name in self.names.items() if name == wanted]:
                unnamed = [p for p in numbers if len(p) == 1 and p not in self.names]
                return named + unnamed * (wanted == "AP50" and not is_fixed_at_half)
        paths = [path for path in numbers if path not in self.names]
        result = self.trial.results.get("hit")
        if type(result) is tuple and any(
            len(p) == 1 and not isinstance(result[p[0]], int) for p in paths
        ):
            return [path for path in paths if ... not in path]  # it takes a mean itself
        return sorted(paths, key=lambda path: (path.count(...), len(path)))

    def level(self, probe: str, path: Path) -> float:
        hit, miss, value = (self.trial.numbers(each).get(path) for each in ("hit", "miss", probe))
        if hit is None or miss is None or value is None or hit == miss:
            return math.nan
        return (value - miss) / (hit - miss)

    def first_gate_failed(self) -> list[str]:
        def value(probe: str, path: Path) -> float:
            number = self.trial.numbers(probe).get(path)
            return math.nan if number is None else number

        gates: dict[str, Callable[[Path], bool]] = {
            "hit": lambda path: 0 < value("hit", path) <= 120,
            "miss": lambda path: value("miss", path) < 0.85 * value("hit", path),
        }
        for probe, test in LAYOUT_PROBES.items():
            if self.task.shape == "box" or probe == "apart":
                gates[probe] = lambda path, probe=probe, test=test: test(self.level(probe, path))  # type: ignore[misc]
        for probe, gate in gates.items():
            self.paths = list(filter(gate, self.paths))
            if not self.paths:
                return [probe]
            self.gates_passed += 1
        return []

    def failures(self, path: Path) -> list[str]:
        failed = [
            probe
            for probe, (needed, test) in INPUT_PROBES.items()
            if needed in self.convention.inputs and not test(self.level(probe, path))
        ]
        is_ranked = self.level("false first", path) < self.level("false last", path) - 0.1
        return failed + ["false first"] * (not is_ranked)

    def wished(self) -> dict[str, bool]:
        """An evaluator may fail these under every convention. That is for the suite to find."""
        trial, path, inputs = self.trial, self.paths[0], self.convention.inputs
        numbers = trial.numbers("hit")
        settings = inputs & {"iou_thresholds", "max_detections", "sigmas"}
        wished = {
            "whole": abs(self.hit / self.scale - 1) < 0.02,
            "flagged": self.level("flagged", path) > 0.97,
            "empty images": not trial.raises("empty images"),
            "absent classes": not trial.raises("absent classes"),
            "sizes": all(numbers[p] for p, name in self.names.items() if name in self.task.metrics),
        }
        if settings:
            wished["settings"] = not trial.raises(
                "settings", trial.probes.other_settings([], settings)
            )
        if "default thresholds" in self.choices.taken:
            wished["thresholds"] = self.level("left edges meet", path) < 0.9
        if self.convention.is_stateful:
            wished["in batches"] = (
                abs(self.level("in batches", path) - self.level("wrong image", path)) < 0.01
            )
        if self.task.has_skeleton:
            wished["unlabelled near"] = self.level("unlabelled near", path) > 0.99
            wished["unlabelled far"] = self.level("unlabelled far", path) < 0.99
        return wished

    @property
    def counts_absent_classes_rightly(self) -> bool:
        """Of the four classes that have objects, three are found."""
        value = self.trial.numbers("absent classes").get(self.paths[0])
        return value is not None and abs(value / self.hit - 0.75) < 0.03

    @property
    def hit(self) -> float:
        return self.trial.numbers("hit")[self.paths[0]] or 0.0

    @property
    def scale(self) -> int:
        return 100 if self.hit > 1.2 else 1

    def finding(self) -> str:
        probe = self.failed[0]
        error = self.trial.errors.get(probe)
        return f"it raises {error}" if error else FINDINGS[probe]
