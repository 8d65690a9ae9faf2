import hashlib
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from refmap.errors import CannotRun
from refmap_conformance.adapters import EvaluatorSpec, ScriptOptions, open_evaluator
from refmap_conformance.cases.case import Answer
from refmap_conformance.commands.evaluator_options import evaluator_options, evaluator_spec

ONE = [Answer({"AP": 1.0})]


def test_a_file_has_its_siblings_and_the_current_directory(ask, write, case_input):
    write("value.txt", "1")
    write("code/views.py", "def value(): return float(open('value.txt').read())")
    write("code/a b.py", "import views\ndef run(case): return {'AP': views.value()}")
    assert ask(EvaluatorSpec("code/a b.py:run"), case_input()) == ONE


@pytest.mark.parametrize("target", ["mine.metrics:Box.run", "mine/metrics.py:Box.run"])
def test_a_module_of_a_package(ask, write, case_input, target):
    write("mine/__init__.py", "VALUE = 1")
    write("mine/metrics.py", "from . import VALUE\nclass Box:\n run = lambda case: {'AP': VALUE}")
    assert ask(EvaluatorSpec(target), case_input()) == ONE


def test_the_worker_needs_only_the_standard_library(ask, adapter, case_input, bare_python):
    body = "case.voc_folders(), case.text_folders(), case.coco_files(); assert 'bare' in sys.prefix"
    assert ask(adapter(body, python=bare_python), case_input(1)) == ONE


def test_a_missing_package_gives_the_install_command(ask, case_input, bare_python):
    with pytest.raises(CannotRun, match="python -m pip install pycocotools"):
        ask(EvaluatorSpec("pycocotools", python=bare_python), case_input())


def test_identity(adapter):
    with open_evaluator(adapter(preamble="__version__ = '1.2'")) as evaluator:
        identity = evaluator.identity
    assert (identity.name, identity.version) == ("adapter.py:evaluate", "1.2")
    assert identity.source_hash == hashlib.sha256(Path("adapter.py").read_bytes()).hexdigest()


@pytest.mark.parametrize(
    ("preamble", "message"),
    [
        ("__import__('not_there')", "No module named 'not_there'.*--python"),
        ("def (", r"SyntaxError.*adapter\.py, line 2"),
        ("raise ValueError('two\\nlines')", r"ValueError: two lines \(adapter\.py, line 2\)"),
        ("sys.exit(2)", "SystemExit: 2"),
        ("os.abort()", "SIGABRT"),
    ],
)
def test_a_failed_import_is_one_line(ask, adapter, case_input, preamble, message):
    with pytest.raises(CannotRun, match=message) as caught:
        ask(adapter(preamble=preamble), case_input())
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        (EvaluatorSpec("pycocotool"), "did you mean pycocotools"),
        (EvaluatorSpec("adapter.py"), "adapter.py:evaluate"),
        (EvaluatorSpec("gone.py:evaluate"), "no file gone.py"),
        (EvaluatorSpec("adapter.py:other"), "no function 'other'"),
        (EvaluatorSpec("adapter.py:os"), "not a function"),
        (EvaluatorSpec("pycocotools", python="./nowhere"), "no such program"),
        (EvaluatorSpec("pycocotools", script=ScriptOptions(digits=2)), "--digits is for a script"),
        (EvaluatorSpec(command="./nowhere"), "no such program"),
        (EvaluatorSpec(command=" "), "no such program"),
        (EvaluatorSpec(command="cat 'open"), "cannot split"),
        (EvaluatorSpec(command="cat {gt} {dt} > {out}"), "no shell"),
        (EvaluatorSpec(command="false"), "exited with status 1"),
    ],
)
def test_a_wrong_name(ask, adapter, case_input, spec, message):
    adapter()
    with pytest.raises(CannotRun, match=message):
        ask(spec, case_input())


@pytest.mark.parametrize(
    "spec",
    [
        EvaluatorSpec("a.py:f", python="env/python", timeout=0.5),
        EvaluatorSpec(
            command="a 'b c' {gt}",
            script=ScriptOptions(
                "voc,text", ("dt=x", "out=y"), ("z",), "gt", "(.*)", 100, 0, -1, 3
            ),
        ),
    ],
)
def test_arguments_reproduce_the_spec(spec):
    @click.command()
    @click.argument("evaluator", required=False)
    @evaluator_options
    def parse(evaluator, **options):
        return evaluator_spec(evaluator, **options)

    assert CliRunner().invoke(parse, spec.arguments(), standalone_mode=False).return_value == spec
