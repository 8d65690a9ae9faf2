"""with_edits code is stopped from doing harm by accident, and from running for ever."""

import ast

import pytest

from refmap_conformance.adapters import EvaluatorSpec, Failed, open_evaluator
from refmap_conformance.cases.inputs import make_input
from refmap_conformance.locating.edits import twin_edits
from refmap_conformance.locating.source import Edit, Source, bracketed
from refmap_conformance.locating.trials import with_edits

CODE = """\
import os, pathlib, shutil, socket, subprocess, sys, tempfile

HERE = pathlib.Path(__file__).parent


def evaluate(case):
    pass
    return {"AP": 1}
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("theirs").resolve()
    (folder / "theirs.py").write_text(CODE)
    (folder / "data").mkdir()
    (folder / "data" / "kept").write_text("kept")
    return folder


@pytest.fixture(scope="module")
def reply_with(folder):
    """The reply, when a statement stands in place of `pass`."""
    source = Source(str(folder / "theirs.py"), CODE.encode(), ast.parse(CODE))
    start = CODE.index("pass")

    def reply(statement):
        edited = with_edits(evaluator, [Edit(source, 7, start, start + 4, statement, 0)], seconds=2)
        return next(edited.ask([make_input("coco", "bbox", [], [])]))

    with open_evaluator(EvaluatorSpec(f"{source.path}:evaluate")) as evaluator:
        yield reply


@pytest.mark.parametrize(
    "statement",
    [
        "shutil.rmtree(HERE / 'data')",
        "os.remove(HERE / 'data' / 'kept')",
        "os.rename(HERE / 'data', 'moved')",
        "open(HERE / 'data' / 'kept', 'w')",
        "os.open(HERE / 'data' / 'new', os.O_CREAT)",
        "os.symlink(HERE / 'data', 'link'); open('link/kept', 'a')",
        "os.chdir(HERE)",
        "subprocess.run([sys.executable, '-c', ''])",
        "socket.socket()",
    ],
)
def test_it_may_change_nothing_outside_its_scratch_folder(folder, reply_with, statement):
    reply = reply_with(statement)
    assert isinstance(reply, Failed)
    assert "edited code may not" in reply.message
    assert {path.name: path.read_text() for path in (folder / "data").iterdir()} == {"kept": "kept"}


@pytest.mark.parametrize(
    "statement",
    [
        "open('cache', 'w').close(); os.remove('cache')",
        "shutil.rmtree(os.path.dirname(case.coco_files()[0]))",
        "tempfile.TemporaryDirectory().cleanup()",
        "tempfile.NamedTemporaryFile().close(); tempfile.TemporaryFile().close()",
        "os.makedirs('.', exist_ok=True); open(os.devnull, 'w').close()",
        "(HERE / 'data' / 'kept').read_text()",
    ],
)
def test_it_may_read_and_use_its_scratch_folder(reply_with, statement):
    assert reply_with(statement).metrics == {"AP": 1}


@pytest.mark.parametrize("statement", ["while True: pass", "sys.exit()", "not Python"])
def test_the_next_edit_runs_after_one_that_goes_wrong(reply_with, statement):
    assert isinstance(reply_with(statement), Failed)
    assert reply_with("return {'AP': 0.5}").metrics == {"AP": 0.5}


@pytest.mark.parametrize(
    ("line", "tidy"), [("y = x", "y = x + 1"), ("y = x * 2", "y = (x + 1) * 2")]
)
def test_an_edit_keeps_only_the_brackets_that_it_needs(line, tidy):
    source = Source("theirs.py", line.encode(), ast.parse(line))
    edit = Edit(source, 1, 4, 5, bracketed(bracketed("x") + " + 1"), 0)
    assert edit.tidied().lines() == tidy


def test_a_slip_made_twice_in_a_line_is_mended_by_one_edit():
    line = b"same = d[5] == g[5]"
    source = Source("theirs.py", line, ast.parse(line))
    [edit] = twin_edits(Edit(source, 1, at, at + 1, bracketed("6"), 1) for at in (9, 17))
    assert edit.tidied().lines() == "same = d[6] == g[6]"
