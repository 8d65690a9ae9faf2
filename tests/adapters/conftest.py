import shlex
import sys
import textwrap

import pytest

from refmap_conformance.adapters import EvaluatorSpec, ScriptOptions, open_evaluator
from refmap_conformance.cases.inputs import make_input


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def case_input():
    """Makes an input whose one detection has the given score, to tell it from the others."""

    def make(score=0.5, protocol="coco", box=(1, 2, 10, 20), iscrowd=0, **settings):
        row = {"image_id": 1, "category_id": 1, "bbox": list(box)}
        objects, detections = [row | {"iscrowd": iscrowd}], [row | {"score": score}]
        return make_input(protocol, "bbox", objects, detections, **settings)

    return make


@pytest.fixture
def write(tmp_path):
    def write_file(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text))
        return path

    return write_file


@pytest.fixture
def adapter(write):
    """An adapter that runs `body` and then returns the detection's score as AP."""

    def make(body="", preamble="", **options):
        lines = [
            "import ctypes, os, signal, subprocess, sys, time",
            textwrap.dedent(preamble),
            "def evaluate(case):",
            "    score = case['detections'][0]['score']",
            textwrap.indent(textwrap.dedent(body), "    "),
            "    return {'AP': score}",
        ]
        write("adapter.py", "\n".join(lines))
        return EvaluatorSpec("adapter.py:evaluate", **options)

    return make


@pytest.fixture
def command(write):
    def make(source, arguments="", timeout=60, **options):
        write("program.py", "import json, os, sys, time\n" + textwrap.dedent(source))
        line = f"{shlex.quote(sys.executable)} program.py {arguments}"
        return EvaluatorSpec(command=line, timeout=timeout, script=ScriptOptions(**options))

    return make


@pytest.fixture
def ask():
    def replies(spec, *case_inputs):
        with open_evaluator(spec) as evaluator:
            return list(evaluator.ask(case_inputs))

    return replies
