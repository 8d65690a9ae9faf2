import math
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from refmap_conformance.adapters import Declined, open_evaluator
from refmap_conformance.cases.case import Answer

NOISE = """
    print('{"id": 1, "reply": {"AP": 9}}\\n' * 100_000, end="no newline")
    os.write(1, b"\\xff" * 300_000)
    sys.stderr.write("e" * 5_000_000)
    ctypes.CDLL(None).puts(b"from C")
    subprocess.run(["echo", "from a child"])
    assert sys.stdin.read() == "" and subprocess.check_output(["cat"]) == b""
"""
# Starts a child and an orphan that has left the process group, and lists all three processes.
BREEDING = """
    child = subprocess.Popen(["sleep", "60"])
    orphan = subprocess.check_output(
        ["sh", "-c", "sleep 60 >/dev/null & echo $!"], start_new_session=sys.platform == "linux"
    )
    with open("draft", "w") as listing:
        print(os.getpid(), child.pid, int(orphan), case.new_folder(), file=listing)
    os.rename("draft", "started")
"""


def answers(*values):
    return [Answer({"AP": value}) for value in values]


def soon(condition):
    deadline = time.monotonic() + 20
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def is_running(process):
    try:
        os.kill(process, 0)
    except ProcessLookupError:
        return False
    return True


def left_behind():
    *processes, folder = Path("started").read_text().split()
    return [each for each in processes if is_running(int(each))] or Path(folder).parent.exists()


def test_noise_and_mutation_change_nothing(ask, adapter, case_input):
    spec = adapter(NOISE + "    case['detections'].clear(); sys.stderr.close()\n", NOISE)
    assert ask(spec, case_input(1)) == answers(1)
    asked = case_input(2)
    assert ask(adapter(NOISE + "    case.clear()\n"), asked, asked) == answers(2, 2)


@pytest.mark.parametrize(
    ("action", "cause", "message"),
    [
        ("time.sleep(60)", "timed-out", "no answer in 1 s"),
        ("while True: sys.stderr.write('last words')", "timed-out", "no answer"),
        ("sys.exit(0)", "died", "status 0"),
        ("os._exit(3)", "died", "status 3"),
        ("ctypes.string_at(0)", "died", "SIGSEGV"),
        ("os.killpg(0, signal.SIGKILL)", "died", "SIGKILL"),
        ("os.fork() or time.sleep(60); os._exit(4)", "died", "status 4"),
        ("raise KeyError('x')", "raised", "KeyError: 'x'"),
        ("return", "garbage", "returned nothing"),
        ("return {'mAP': 1}", "garbage", "did you mean 'AP'"),
    ],
)
def test_a_failure_is_recorded_and_the_run_goes_on(
    ask, adapter, case_input, action, cause, message
):
    body = f"""
        print("case", score, file=sys.stderr)
        if score == 2:
            os.write(2, b"last words")
            {action}
    """
    spec = adapter(body, timeout=1 if cause == "timed-out" else 60)
    before, failed, after = ask(spec, case_input(1), case_input(2), case_input(3))
    assert [before, after] == answers(1, 3)
    assert failed.cause == cause
    assert message in failed.message
    assert "last words" in failed.stderr
    assert "case 1" not in failed.stderr
    assert len(failed.stderr) <= 2000


def test_nan_goes_there_and_back(ask, adapter, case_input):
    assert math.isnan(ask(adapter(), case_input(math.nan))[0].metrics["AP"])


def test_declining(ask, adapter, case_input):
    assert ask(adapter("raise NotImplementedError('no')"), case_input()) == [Declined("no")]


def test_a_slow_import_is_not_timed(ask, adapter, case_input):
    assert ask(adapter(preamble="time.sleep(1.5)", timeout=1), case_input(1)) == answers(1)


def test_an_input_larger_than_any_pipe(ask, adapter, case_input):
    asked = case_input(1)
    asked["detections"] *= 50_000
    assert ask(adapter("score = len(case['detections'])"), asked) == answers(50_000)


def test_the_next_input_is_under_way_while_the_caller_has_a_reply(adapter, case_input):
    with open_evaluator(adapter("open(f'asked{score}', 'w').close()")) as evaluator:
        next(evaluator.ask(map(case_input, range(1, 100))))
        assert soon(Path("asked2").exists)
        assert not Path("asked3").exists()


def test_iterators_can_be_abandoned_nested_and_restarted(adapter, case_input):
    with open_evaluator(adapter()) as evaluator:
        outer = evaluator.ask(map(case_input, [1, 2, 3, 4]))
        assert [next(outer)] == answers(1)
        assert [next(evaluator.ask([case_input(7), case_input(8)]))] == answers(7)
        assert list(evaluator.ask([case_input(9)])) == answers(9)
        assert [next(outer)] == answers(2)
        evaluator.restart()
        assert list(outer) == answers(3, 4)


def test_restart_discards_state(adapter, case_input):
    with open_evaluator(adapter("seen.append(1); score = len(seen)", "seen = []")) as evaluator:
        assert list(evaluator.ask([case_input()] * 2)) == answers(1, 2)
        evaluator.restart()
        assert list(evaluator.ask([case_input()])) == answers(1)


@pytest.mark.parametrize("then", ["pass", "os._exit(1)"])
def test_nothing_is_left_behind(ask, adapter, case_input, then):
    ask(adapter(f"{BREEDING}    {then}"), case_input())
    assert not left_behind()


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_nothing_is_left_behind_when_refmap_is_stopped(adapter, case_input, how):
    spec = adapter(f"{BREEDING}    time.sleep(60)")
    program = f"""if True:
        import signal
        from refmap_conformance.adapters import *
        signal.signal(signal.SIGINT, signal.default_int_handler)
        with open_evaluator({spec!r}) as evaluator:
            list(evaluator.ask([{case_input()!r}]))
    """
    with subprocess.Popen([sys.executable, "-c", program], stderr=subprocess.DEVNULL) as refmap:
        assert soon(Path("started").exists)
        assert left_behind()
        refmap.send_signal(how)
    assert soon(lambda: not left_behind())
