"""A script that is run on several cases at once gives the replies that it gives alone."""

from pathlib import Path

import pytest

from refmap_conformance.adapters import open_evaluator
from refmap_conformance.cases.case import Answer, Case
from refmap_conformance.certification import side_by_side

SCRIPT = """
score = json.load(open(sys.argv[2]))[0]["score"]
print(score, os.getppid(), file=open(LOG, "a"))
ACTION
json.dump({"AP": score}, open(sys.argv[3], "w"))
"""
SCORES = [each / 16 for each in range(1, 13)]


@pytest.fixture
def run(command, case_input, monkeypatch, tmp_path):
    """The replies; and for each run of the script, its case's score and its worker."""
    monkeypatch.setattr(side_by_side, "CASES_IN_A_BATCH", 2)
    log = Path(tmp_path, "log")

    def replies(action, timeout=60):
        source = SCRIPT.replace("ACTION", action).replace("LOG", repr(str(log)))
        cases = [Case("", "required", case_input(each), Answer({"AP": each})) for each in SCORES]
        with open_evaluator(command(source, "{gt} {dt} {out}", timeout, jobs=2)) as evaluator:
            given = list(side_by_side.replies_side_by_side(evaluator, 1e-9, cases))
        runs = [line.split() for line in log.read_text().splitlines()]
        values = [each.metrics["AP"] if isinstance(each, Answer) else each.cause for each in given]
        return values, [(float(score), worker) for score, worker in runs]

    return replies


def test_each_right_case_is_run_once_by_one_of_the_workers(run):
    values, runs = run("")
    assert values == sorted(score for score, _ in runs) == SCORES
    assert len({worker for _, worker in runs}) == 2


def test_a_wrong_answer_is_one_that_was_given_alone(run):
    values, runs = run("score *= score != 6 / 16")
    assert values == [*SCORES[:5], 0, *SCORES[6:]]
    assert sorted(score for score, _ in runs) == sorted([*SCORES, 6 / 16])


def test_a_script_that_is_mostly_wrong_is_not_run_twice(run):
    values, runs = run("score = 0")
    assert (values, len(runs)) == ([0] * 12, 12)


def test_runs_that_spoil_each_other_are_not_blamed_and_then_go_alone(run):
    values, runs = run("score *= os.getppid() == int(open(LOG).read().split()[1])")
    assert values == SCORES
    assert {worker for score, worker in runs if score > 8 / 16} == {runs[0][1]}


def test_a_time_out_costs_one_case(run):
    values, _ = run("time.sleep(60 * (score == 6 / 16))", timeout=2)
    assert values == [*SCORES[:5], "timed-out", *SCORES[6:]]
