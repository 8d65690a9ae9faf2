"""Modules that their files import and lack, and the hashes of those files."""

import hashlib
import importlib
from pathlib import Path

import pytest

from refmap.errors import CannotRun
from refmap_conformance.adapters import EvaluatorSpec, InProcess, open_evaluator
from refmap_conformance.cases.case import Answer


def run(spec, case_input):
    with open_evaluator(spec) as evaluator:
        return *evaluator.ask([case_input(1)]), evaluator.identity


def test_what_evaluation_never_uses_may_be_missing(adapter, write, case_input):
    write("ours/__init__.py", "from . import boxes")
    write("ours/circle.py", "from . import boxes")
    write(
        "ours/boxes.py",
        "from . import circle, config\nfrom .paths import ROOT\nSIDE = config.SIDE * 2",
    )
    preamble = """
        import absent, gone.deeply as deep, ours.private
        from typing import List, Optional
        from ours import boxes, settings
        from lost import *
        absent.setNumThreads(0)
        FOLDER = os.path.join(settings.ROOT, f"data-{absent.__version__}")
        @deep.register("name")
        class Model(deep.Module):
            def draw(self, image: Optional[absent.Mat], more: List[absent.Mat] | None = None): ...
    """
    body = """
        from late import unused
        assert not isinstance(score, absent.Mat) and ours.circle.boxes is boxes
        import importlib.util
        assert importlib.util.find_spec("absent") is None
    """
    reply, identity = run(adapter(body, preamble), case_input)
    assert reply == Answer({"AP": 1})
    ours = ("ours.config", "ours.paths", "ours.private", "ours.settings")
    assert identity.missing_modules == ("absent", "gone", "late", "lost", *ours)


@pytest.mark.parametrize(
    "preamble",
    [
        "try:\n import absent\nexcept ImportError:\n absent = None",
        "try:\n from absent import x\nexcept (OSError, ModuleNotFoundError):\n absent = None",
        "try:\n import needs_it as absent\nexcept:\n absent = None",
        "from contextlib import suppress\nabsent = None\nwith suppress(ImportError): import absent",
    ],
)
def test_a_guarded_import_still_fails(adapter, write, case_input, preamble):
    write("needs_it.py", "import absent")
    reply, identity = run(adapter("assert absent is None", preamble), case_input)
    assert (reply, identity.missing_modules) == (Answer({"AP": 1}), ())


@pytest.mark.parametrize(
    ("preamble", "body"),
    [
        ("import absent", "absent.resize(score)"),
        ("import absent", "score = 0 if absent.LIMIT is None else 1"),
        ("from absent import LIMIT\nTWICE = 2 * LIMIT", "score = score > TWICE"),
        ("from absent import MODE", "score = MODE == 'area'"),
        ("import absent", "try:\n absent.iou()\nexcept:\n pass"),
        ("import absent\nLIMIT = 0.5 if absent.STRICT else 0.3", ""),
        ("import absent\n@absent.jit\ndef iou(): return 1", "iou()"),
        ("import absent\nclass Metric(absent.Base): pass", "Metric()"),
        ("from absent import *", "iou()"),
        ("", "import absent; absent.iou()"),
    ],
)
def test_a_real_use_ends_the_run_with_the_name(adapter, case_input, preamble, body):
    with pytest.raises(CannotRun, match=r"absent.*which is missing"):
        run(adapter(body, preamble), case_input)


def test_a_file_that_cannot_load_counts_as_missing(adapter, write, case_input):
    write("ours/__init__.py", "import absent\nLIMIT = 1\nif absent.HAS_GPU:\n LIMIT = 2")
    write("ours/boxes.py", "import absent\nclass Flip(absent.Base): pass\nFlip.register()\nONE = 1")
    preamble = "import ours.boxes\nfrom ours import LIMIT"
    reply, identity = run(adapter("score = ours.boxes.ONE", preamble), case_input)
    assert (reply, identity.missing_modules) == (Answer({"AP": 1}), ("absent",))
    for body in ("score = LIMIT + 0", "score = ours.LIMIT + 0", "ours.boxes.Flip.register()"):
        with pytest.raises(CannotRun, match=r"absent.*which is missing"):
            run(adapter(body, preamble), case_input)


def test_a_file_loads_inside_a_package_that_imports_it(write, case_input):
    write("ours/__init__.py", "from .metric import evaluate")
    write("ours/fractions.py", "from . import evaluate")
    source = "from .limits import ONE\nfrom fractions import Fraction\n"
    write("ours/metric.py", source + "def evaluate(case): return {'AP': Fraction(ONE)}")
    write("ours/limits.py", "ONE = 1")
    assert run(EvaluatorSpec("ours/metric.py:evaluate"), case_input)[0] == Answer({"AP": 1})


def hashes(*names):
    return {name: hashlib.sha256(Path(name).read_bytes()).hexdigest() for name in names}


def test_each_of_their_files_that_ran_is_hashed(adapter, write, case_input):
    for name in ("early", "lib/late", "by_path", "never"):
        write(f"{name}.py", f"import json  # {name}")
    body = "import lib.late, runpy; runpy.run_path('by_path.py')"
    _, identity = run(adapter(body, "import early, msgspec"), case_input)
    assert identity.files == hashes("adapter.py", "by_path.py", "early.py", "lib/late.py")


def test_so_are_those_of_a_function_in_this_process(write, monkeypatch, tmp_path):
    write("hashed_metric.py", "import numpy\ndef mean_ap(): ...")
    write("hashed_adapter.py", "from hashed_metric import mean_ap\ndef evaluate(case): ...")
    monkeypatch.syspath_prepend(tmp_path)
    identity = InProcess(importlib.import_module("hashed_adapter").evaluate).identity
    assert identity.files == hashes("hashed_adapter.py", "hashed_metric.py")


def test_and_those_that_a_command_names(command):
    with open_evaluator(command("print(input())")) as evaluator:
        assert hashes("program.py").items() <= evaluator.identity.files.items()


def test_a_package_installed_from_their_folder_is_theirs(adapter, write, case_input):
    for name, origin in (("own", '{"dir_info": {}}'), ("public", '{"archive_info": {}}')):
        write(f"site-packages/{name}.py", "")
        for file, text in (("direct_url.json", origin), ("INSTALLER", "pip")):
            write(f"site-packages/{name}-1.dist-info/{file}", text)
        write(f"site-packages/{name}-1.dist-info/RECORD", f"{name}.py,sha256=x,0")
    spec = adapter(preamble="sys.path.append('site-packages'); import own, public")
    assert list(run(spec, case_input)[1].files) == ["adapter.py", "site-packages/own.py"]


def test_views_work_by_key_and_by_attribute(adapter, case_input):
    body = """
        [image] = case.images()
        assert image["detections"]["boxes"] == image.detections.boxes == [[1, 2, 11, 22]]
        assert "objects" in image and dict(image)["id"] == 1 and image.get("masks") is None
        files = case.coco_files()
        assert (files["ground_truth"], files[1]) == (files.ground_truth, files.detections)
        assert case.voc_folders()["image_set"].endswith(".txt")
        assert case["class_ids"] == [1] and case.protocol == "coco" and not hasattr(case, "masks")
    """
    assert run(adapter(body), case_input)[0] == Answer({"AP": 1})
