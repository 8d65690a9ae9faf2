import pytest

from refmap.errors import CannotRun
from refmap_conformance.adapters import Failed, open_evaluator
from refmap_conformance.cases.case import Answer

PROGRAM = """
print("a banner")
assert json.loads(input()) == {"format_version": 1}
print('{"format_version": 1, "version": "4.5"}', flush=True)
for request in map(json.loads, sys.stdin):
    assert request["format_version"] == 1
    score = request["case"]["detections"][0]["score"]
    if score == 2:
        ACTION
    print(json.dumps({"id": request["id"], "reply": {"AP": score}}), flush=True)
"""


@pytest.mark.parametrize(
    ("action", "message"),
    [
        ("print('working...')", "working..."),
        ("""print('{"id": 1, "reply": {"AP": 1}}')""", "request's id"),
        ("""print('{"id": null, "reply": {"AP": 1}}')""", "request's id"),
        ("print('[' * 100_000)", "printed"),
        ("os.write(1, b'\\xff\\n')", "printed"),
        ("while True: os.write(1, b'x' * 65536)", "over 16 MB"),
    ],
)
def test_a_line_that_is_no_reply_costs_one_case(ask, command, case_input, action, message):
    first, failed, last = ask(
        command(PROGRAM.replace("ACTION", action)), *map(case_input, [1, 2, 3])
    )
    assert (first, last) == (Answer({"AP": 1}), Answer({"AP": 3}))
    assert failed.cause == "garbage"
    assert message in failed.message


def test_a_request_that_cannot_be_parsed_is_refused_without_an_id(ask, command, case_input):
    action = """print('{"id": null, "reply": {"error": "NaN"}}', flush=True); continue"""
    assert ask(command(PROGRAM.replace("ACTION", action)), case_input(2)) == [
        Failed("raised", "NaN")
    ]


def test_a_program_that_stops_reading_times_out(ask, command, case_input):
    asked = case_input()
    asked["detections"] *= 10_000
    spec = command("""print('{"format_version": 1}', flush=True); time.sleep(60)""", timeout=0.2)
    assert ask(spec, asked)[0].cause == "timed-out"


def test_the_greeting_gives_the_version(command):
    with open_evaluator(command(PROGRAM)) as evaluator:
        assert evaluator.identity.version == "4.5"


def test_another_format_version_is_refused(ask, command, case_input):
    with pytest.raises(CannotRun, match="must answer the first line"):
        ask(command("""print('{"format_version": 2}')"""), case_input())


def test_no_shell_reads_the_command(ask, command, case_input):
    program = "assert sys.argv[1:] == ['$HOME;', '*', 'a b']" + PROGRAM
    assert ask(command(program, "$HOME; * 'a b'"), case_input(1)) == [Answer({"AP": 1})]
