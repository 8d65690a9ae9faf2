import math
import shlex
import sys
from pathlib import Path

import pytest

from refmap.errors import CannotRun
from refmap_conformance.adapters import Declined, EvaluatorSpec, ScriptOptions, open_evaluator
from refmap_conformance.cases.case import Answer

FILES = "{gt} {dt} {out}"
ECHO = """
score = json.load(open(sys.argv[2]))[0]["score"]
if score == 2:
    ACTION
json.dump({"AP": score}, open(sys.argv[3], "w"))
"""
ONE = Answer({"AP": 1})


@pytest.mark.parametrize(
    ("action", "cause", "message"),
    [
        ("time.sleep(60)", "timed-out", "no answer"),
        ("sys.exit('bad box')", "raised", "exited with status 1: bad box"),
        ("os.abort()", "died", "SIGABRT"),
        ("sys.exit()", "garbage", "wrote nothing"),
        ("print('AP 1', file=open(sys.argv[3], 'w')); sys.exit()", "garbage", "not JSON"),
        ("score = True", "garbage", "not a number"),
    ],
)
def test_a_failure_costs_one_case(ask, command, case_input, action, cause, message):
    spec = command(ECHO.replace("ACTION", action), FILES, 1.5 if cause == "timed-out" else 60)
    failed, after = ask(spec, case_input(2), case_input(1))
    assert (failed.cause, after) == (cause, ONE)
    assert message in failed.message


def test_an_exit_code_declines(ask, command, case_input):
    spec = command("print('no', file=sys.stderr); sys.exit(9)", FILES, decline_code=9)
    assert ask(spec, case_input()) == [Declined("no")]


def test_other_settings_go_only_to_a_command_that_takes_them(ask, command, case_input):
    asked = case_input(iou_thresholds=[0.25])
    source = "print(json.load(open(sys.argv[-1]))['iou_thresholds'])"
    assert "{settings}" in ask(command(source, FILES), asked)[0].reason
    spec = command(source, "{gt} {dt} {settings}", pattern=r"\[(.*)\]")
    assert ask(spec, asked) == [Answer({"AP": 0.25})]


def test_a_declared_variant_needs_no_settings_file(ask, command, case_input):
    """The user has said that the script always computes it."""
    spec = command("print(1)", "{gt} {dt}", pattern="(.+)")
    variant = {"protocol": "voc2010", "coordinates": "continuous", "interpolation": "11-point"}
    answered, declined = ask(
        spec, case_input(**variant), case_input(**variant, iou_thresholds=[0.25])
    )
    assert (answered, type(declined)) == (ONE, Declined)


def test_nan_can_be_the_mark_for_undefined(ask, command, case_input):
    pattern = "(?P<AP>.+) (?P<AP50>.+)"
    spec = command("print('nan 1')", "{gt} {dt}", pattern=pattern, undefined=math.nan)
    assert ask(spec, case_input()) == [Answer({"AP": None, "AP50": 1})]


def test_fractions_are_declined_and_never_rounded(ask, command, case_input):
    fractional, whole = case_input(box=(0.5, 0, 1, 1)), case_input(box=(1.0, 0, 1, 1))
    source = "print(open(sys.argv[1] + '/000001.xml').read())"
    options = {"view": "voc", "pattern": "<xmin>(.*)</xmin>"}
    assert ask(command(source, "{gt} {dt}", **options), fractional) == [Answer({"AP": 0.5})]
    declined, answered = ask(
        command(source, "{gt} {dt}", integers="gt", **options), fractional, whole
    )
    assert (type(declined), answered) == (Declined, ONE)


def test_a_pattern_with_its_scale_and_digits(command, case_input):
    source = "print('x' * 3_000_000); print('AP=1% AP=31.25% half=-1% most=nan%')"
    pattern = "AP=(?P<AP>.*?)%|half=(?P<AP50>.*?)%|most=(?P<AP75>.*?)%"
    spec = command(source, "{gt} {dt}", pattern=pattern, scale=100, digits=2, undefined=-1)
    with open_evaluator(spec) as evaluator:
        metrics = next(evaluator.ask([case_input()])).metrics
        assert evaluator.resolution == pytest.approx(0.00005)
    assert math.isnan(metrics.pop("AP75"))
    assert metrics == {"AP": 0.3125, "AP50": None}


def test_each_run_is_fresh_and_the_users_files_are_safe(ask, command, write, case_input):
    kept = [write(name, "mine") for name in ("output/keep", "notes.txt", "input/gt/old.txt")]
    write("sibling.py", "VALUE = 1")
    source = """
        import shutil, sibling
        os.chdir(os.path.dirname(os.path.abspath(__file__)))
        assert os.listdir("input/gt") == ["000001.txt"] and os.listdir("dt") == ["det_class1.txt"]
        assert not os.path.exists(sys.argv[2])
        os.mkdir("cache")
        shutil.rmtree(sys.argv[1], ignore_errors=True)
        print(sibling.VALUE, file=open(sys.argv[2], "w"))
    """
    place = ("gt=input/gt", "dt=dt/det_{class}.txt", "out=notes.txt")
    options = {"view": "text,voc", "place": place, "copy": ("input",), "pattern": "(.+)"}
    assert (
        ask(command(source, "output notes.txt", **options), case_input(), case_input()) == [ONE] * 2
    )
    assert [path.read_text() for path in kept] == ["mine"] * 3
    assert not Path("cache").exists()


def test_a_data_file_that_the_command_names_is_copied(ask, command, write, case_input):
    path = write("config/value.txt", "1")
    source = "print(open(sys.argv[1]).read()); open(sys.argv[1], 'w').write('2')"
    spec = command(source, "config/value.txt {gt} {dt}", pattern="(.+)")
    assert ask(spec, case_input(), case_input()) == [ONE] * 2
    assert path.read_text() == "1"


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ("{gt} {out}", {}, "needs its input"),
        ("{gt} {dt}", {}, "a way to answer"),
        (FILES, {"view": "yolo"}, "--view takes"),
        (FILES, {"place": ("gt=../up",)}, "--place takes"),
        (FILES, {"place": ("gt=.",)}, "--place takes"),
        (FILES, {"place": ("gt=a", "dt=a/")}, "one path to two"),
        (FILES, {"pattern": "("}, "not a regular expression"),
        (FILES, {"pattern": "mAP"}, "needs one group"),
        (FILES, {"copy": ("gone",)}, "cannot copy gone"),
    ],
)
def test_options_are_checked_before_any_case(ask, command, arguments, options, message):
    with pytest.raises(CannotRun, match=message):
        ask(command("", arguments, **options))


def test_a_module_of_the_current_directory(ask, write, case_input):
    write("mine.py", "print(1)")
    line = f"{shlex.quote(sys.executable)} -m mine {{gt}} {{dt}}"
    spec = EvaluatorSpec(command=line, script=ScriptOptions(pattern="(.+)"))
    assert ask(spec, case_input()) == [ONE]
