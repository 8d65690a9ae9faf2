"""Sharing a job among processes changes no answer and no error.

Each test runs in a process of its own, because one with threads is never forked.
"""

import json
import subprocess
import sys
from textwrap import dedent

import pytest
from shape_scenes import SQUARE, compressed, scene, square_pixels

import refmap

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")

EAGER = """
import os, signal, sys, threading, time
from refmap.engine import cores
from refmap.engine.cores import each

cores.SECONDS_WORTH_SHARING = 1e-12
os.sched_getaffinity = lambda _: range(3)
PARENT = os.getpid()
"""


def printed(code, *words):
    command = [sys.executable, "-W", "error", "-c", EAGER + dedent(code), *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.stderr == ""
    return done.stdout


def shared(code):
    return printed(f"with cores.on_every_core():\n    exec({dedent(code)!r})").split()


@pytest.mark.parametrize(("count", "processes"), [(0, 0), (2, 1), (3, 2), (4, 3), (1000, 3)])
def test_answers_keep_their_order(count, processes):
    code = f"""
        answers = each(lambda item: (item * item, os.getpid()), range({count}))
        print([square for square, _ in answers] == [item * item for item in range({count})])
        print(len({{process for _, process in answers}}))
    """
    assert shared(code) == ["True", str(processes)]


def test_a_job_inside_a_shared_one_is_not_shared_again():
    code = """
        def processes(_):
            return len(set(each(lambda _: os.getpid(), range(9))))
        print(*each(processes, range(5)), processes(None))
    """
    assert shared(code) == list("311113")


def test_the_first_error_is_raised():
    code = """
        try:
            each(int, ["0"] * 50 + ["first"] + ["later"] * 50)
        except ValueError as error:
            print(str(error).split()[-1])
    """
    assert shared(code) == ["'first'"]


@pytest.mark.parametrize(
    "elsewhere", ["os.kill(os.getpid(), signal.SIGKILL)", "(lambda: 0)", "1 / 0", "sys.exit(1)"]
)
def test_what_another_process_loses_is_done_again(elsewhere):
    code = f"print(*each(lambda item: item if os.getpid() == PARENT else {elsewhere}, range(6)))"
    assert shared(code) == list("012345")


def test_no_process_to_spare():
    code = """
        def refuse():
            raise BlockingIOError
        os.fork = refuse
        print(*each(abs, range(6)))
    """
    assert shared(code) == list("012345")


def test_an_interruption_leaves_no_process_or_open_file():
    code = """
        def slow(item):
            if item and os.getpid() == PARENT:
                raise KeyboardInterrupt
            time.sleep(300 * item)
        before = os.listdir("/proc/self/fd")
        try:
            each(slow, range(6))
        except KeyboardInterrupt:
            print(os.listdir("/proc/self/fd") == before)
        try:
            os.wait()
        except ChildProcessError:
            print("none")
    """
    assert shared(code) == ["True", "none"]


def test_the_others_stop_when_the_first_is_killed():
    code = """
        def slow(item):
            if item and os.getpid() == PARENT:
                os.kill(PARENT, signal.SIGKILL)
            while item and os.getppid() == PARENT:
                time.sleep(0.01)
            os.write(1, b"item ")
        each(slow, range(100))
    """
    assert len(shared(code)) <= 3  # the first, and the one that each of the others had begun


def test_only_a_process_that_refmap_owns_and_that_has_no_threads_is_forked():
    count = "print(len(set(each(lambda _: os.getpid(), range(9)))))"
    assert printed(count).split() == ["1"]
    thread = "threading.Thread(target=threading.Event().wait, daemon=True).start()"
    assert shared(f"{thread}\n{count}") == ["1"]


@pytest.mark.parametrize("iou_type", ["bbox", "segm", "keypoints"])
def test_the_command_line_gives_what_python_gives(iou_type, tmp_path):
    def record(at):
        pose = [1 + at % 3, 1, 2, 5, 4 + at % 2, 1]
        return {"bbox": [at % 7, at % 5, 9, 9], "keypoints": pose, "area": 12}

    objects = [record(at) | {"segmentation": SQUARE} for at in range(30)]
    mask = compressed(square_pixels())
    found = [record(at) | {"segmentation": mask, "score": at % 11} for at in range(0, 120, 2)]
    files = tmp_path / "gt.json", tmp_path / "dt.json"
    for path, content in zip(files, scene(objects, found), strict=True):
        path.write_text(json.dumps(content))
    sigmas = "0.1,0.2" if iou_type == "keypoints" else None
    code = """
        from refmap.cli import import_numpy_quickly
        import_numpy_quickly()
        from refmap.formats.readers.usual_json import pieces
        from refmap.geometry import checks
        from refmap.engine import pairs
        from refmap_conformance.cli import main
        pieces.BLOCK, checks.CHUNK_LENGTH, pairs.PAIRS_IN_A_CHUNK = 500, 20, 100
        forks = []
        os.register_at_fork(after_in_parent=lambda: forks.append(1))
        main(standalone_mode=False)
        assert len(forks) >= 6 and "OPENBLAS_NUM_THREADS" not in os.environ
    """
    words = ["evaluate", *files, "--json", "--iou-type", iou_type]
    document = json.loads(printed(code, *words, *(["--sigmas", sigmas] if sigmas else [])))
    result = refmap.evaluate(*files, iou_type=iou_type, sigmas=sigmas)
    assert document["metrics"] == result.metrics
    assert result.metrics["AP"] > 0


def test_a_job_known_to_be_long_is_shared_from_its_first_item():
    assert shared("print(len(set(each(lambda _: os.getpid(), range(3), is_long=True))))") == ["3"]


def test_voc_xml_is_read_and_hashed_alike_by_several_processes(tmp_path):
    box = "<bndbox><xmin>0</xmin><ymin>0</ymin><xmax>{}</xmax><ymax>9</ymax></bndbox>"
    for at in range(200):
        content = f"<annotation><object><name>a</name>{box.format(at + 1)}</object></annotation>"
        (tmp_path / f"{at}.xml").write_text(content)
    code = f"""
        import refmap
        inputs = refmap.evaluate({str(tmp_path)!r}, [], "voc2010").inputs
        print(inputs.dataset.objects.box[:, 2].tolist(), inputs.hashes())
    """
    assert shared(code) == printed(code).split()
