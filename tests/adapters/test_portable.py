"""With the calls that Windows lacks removed, from refmap and from every Python that it starts."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from refmap_conformance.adapters.opening import words_of

WITHOUT_POSIX = """
    import os, select, signal, socket, subprocess, sys
    for module, names in {
        os: "fork setsid killpg getpgid setpgid set_blocking get_blocking sched_getaffinity",
        select: "poll epoll select",
        signal: "SIGCHLD SIGHUP SIGPIPE SIGALRM alarm setitimer pthread_sigmask",
        socket: "socketpair",
    }.items():
        for name in names.split():
            delattr(module, name)
    sys.modules["fcntl"] = None

    def start(self, *arguments, usual=subprocess.Popen.__init__, **options):
        assert not any(map(options.get, ("pass_fds", "preexec_fn", "start_new_session")))
        usual(self, *arguments, **options)
    subprocess.Popen.__init__ = start
"""
ASKING = """
    import json, sys
    from refmap_conformance.adapters import *
    with open_evaluator({spec!r}) as evaluator:
        replies = list(evaluator.ask({case_inputs!r}))
    print(json.dumps([vars(reply) for reply in replies]))
"""
BREEDING = """
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
    with open("draft", "w") as listing:
        print(os.getpid(), child.pid, case.new_folder(), file=listing)
    os.rename("draft", "started")
"""


@pytest.fixture
def start(write):
    folder = write("system/sitecustomize.py", WITHOUT_POSIX).parent

    def refmap(spec, *case_inputs):
        program = write("asking.py", ASKING.format(spec=spec, case_inputs=case_inputs))
        environment = os.environ | {"PYTHONPATH": str(folder)}
        return subprocess.Popen([sys.executable, program], stdout=subprocess.PIPE, env=environment)

    return refmap


def replies_from(refmap):
    return json.loads(refmap.communicate(timeout=60)[0])


def left_behind():
    *processes, folder = Path("started").read_text().split()
    living = [psutil.Process(int(each)) for each in processes if psutil.pid_exists(int(each))]
    return any(each.status() != "zombie" for each in living) or Path(folder).parent.exists()


def test_a_hang_a_death_and_an_error_each_cost_one_case(start, adapter, case_input):
    body = """
        assert not hasattr(os, "fork")
        print("case", score, file=sys.stderr, flush=True)
        {2: lambda: time.sleep(60), 3: lambda: os._exit(7), 4: lambda: 1 / 0}.get(score, int)()
    """
    first, hang, death, error, last = replies_from(
        start(adapter(body, timeout=2), *map(case_input, range(1, 6)))
    )
    assert (first["metrics"], last["metrics"]) == ({"AP": 1}, {"AP": 5})
    assert (hang["cause"], hang["stderr"]) == ("timed-out", "case 2\n")
    assert (death["cause"], death["message"]) == ("died", "exited with status 7")
    assert "ZeroDivisionError" in error["stderr"]


def test_a_script_with_windows_line_ends(start, command, case_input):
    spec = command(r"print('AP 0.25', end='\r\n')", "{gt} {dt}", pattern=r"^AP ([0-9.]+)$")
    assert replies_from(start(spec, case_input()))[0]["metrics"] == {"AP": 0.25}


def test_nothing_is_left_behind(start, adapter, case_input):
    replies_from(start(adapter(BREEDING), case_input()))
    assert not left_behind()


def test_nor_when_refmap_is_killed(start, adapter, case_input):
    deadline = time.monotonic() + 30
    with start(adapter(f"{BREEDING}    time.sleep(60)"), case_input()) as refmap:
        while not Path("started").exists() and time.monotonic() < deadline:
            time.sleep(0.02)
        assert left_behind()
        refmap.kill()
    while Path(Path("started").read_text().split()[-1]).exists() and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not left_behind()


def test_a_windows_path_keeps_its_backslashes():
    command = r'"C:\Program Files\node.exe" tools\map.js #1'
    assert words_of(command, "\\") == [r"C:\Program Files\node.exe", r"tools\map.js", "#1"]
    assert words_of(r"a\ b 'c d'", "/") == ["a b", "c d"]
