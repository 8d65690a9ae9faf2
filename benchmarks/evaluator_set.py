"""Loads a set of evaluators that were written without sight of the suite, and their faulty copies.

In the set's folder, evaluators.toml lists the sound ones: each is NAME.py, with its adapter in
NAME_adapter.py. faults.toml holds one-line changes to them.
"""

import sys
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType

import tomllib

FOLDER = Path(__file__).parent / "evaluators"


@dataclass(frozen=True)
class Subject:
    """A sound evaluator, or a copy of it with `old` replaced by `new`."""

    folder: Path
    name: str
    evaluator: str
    protocol: str
    iou_type: str
    entry: str  # the function or class that its author would call
    old: str | list[str] = ""  # lists, for several mistakes together
    new: str | list[str] = ""
    about: str = ""
    moves: float = 0.0  # the most that the fault moves a metric on realistic data

    @property
    def source(self):
        text = (self.folder / f"{self.evaluator}.py").read_text(encoding="utf-8")
        edits = (
            [(self.old, self.new)]
            if isinstance(self.old, str)
            else zip(self.old, self.new, strict=True)
        )
        for old, new in edits:
            assert not old or text.count(old) == 1, self.name
            text = text.replace(old, new)
        return text

    @property
    def adapter_source(self):
        return (self.folder / f"{self.evaluator}_adapter.py").read_text(encoding="utf-8")

    def write(self, folder):
        """Writes NAME.py and NAME_adapter.py, and returns the adapter as `certify` takes it."""
        adapter = Path(folder) / f"{self.evaluator}_adapter.py"
        adapter.write_text(self.adapter_source, encoding="utf-8")
        adapter.with_name(f"{self.evaluator}.py").write_text(self.source, encoding="utf-8")
        return f"{adapter}:evaluate"

    def load(self):
        """Its adapter function, for this process."""
        module, adapter = ModuleType(self.evaluator), ModuleType(f"{self.evaluator}_adapter")
        sys.modules[module.__name__] = module
        try:
            exec(compile(self.source, module.__name__, "exec"), vars(module))
            exec(compile(self.adapter_source, adapter.__name__, "exec"), vars(adapter))
        finally:
            del sys.modules[module.__name__]
        return adapter.evaluate


def sound(folder=FOLDER):
    listed = tomllib.loads((folder / "evaluators.toml").read_text(encoding="utf-8"))
    return {name: Subject(folder, name, name, **fields) for name, fields in listed.items()}


def faulty(folder=FOLDER, file="faults.toml"):
    faults = tomllib.loads((folder / file).read_text(encoding="utf-8"))["fault"]
    originals = sound(folder)
    return {fault["name"]: replace(originals[fault["evaluator"]], **fault) for fault in faults}
