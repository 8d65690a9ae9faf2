"""The adapter that runs a script. The worker serves it, so it is timed and ended like any other."""

import os
import re
import signal
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from ...cases.values import shown
from ..interface import Declined, Failed
from ..messages import decode
from ..process import LONGEST_LINE, STDERR_KEPT, ending
from ..replies import Garbage, brief, reply_of
from ..spec import ScriptOptions
from ..standalone.views import CaseViews
from ..tail import Tail
from .inputs import decline_what_it_cannot_take, fill
from .plan import PLACEHOLDER, Plan

STDOUT_KEPT = 1 << 20
UNDEFINED = {"n/a", "none", "null"}


def evaluate(case: CaseViews, plan: dict[str, Any], options: dict[str, Any]) -> dict[str, Any]:
    return run_once(case, Plan(**plan), ScriptOptions(**options))


def run_once(case: CaseViews, plan: Plan, options: ScriptOptions) -> dict[str, Any]:
    decline_what_it_cannot_take(case, plan, options.integers)
    folder = case.new_folder()
    paths = fill(folder, case, plan)
    words = [PLACEHOLDER.sub(lambda name: str(paths[name[1]]), word) for word in plan.words]
    code, stdout, stderr = execute(words, folder, plan.import_path)
    print(stderr, end="", file=sys.stderr, flush=True)
    last_words = "".join(stderr.strip().splitlines()[-1:])
    if code == options.decline_code:
        return {"declined": last_words or ending(code)}
    if code:
        message = f"{ending(code)}: {last_words}" if last_words else ending(code)
        return {"error": message, "cause": "raised" if code > 0 else "died"}
    try:
        text = written(paths["out"]) if "out" in paths else stdout
        return scaled(captured(text, options.pattern) if options.pattern else parsed(text), options)
    except Garbage as error:
        return {"error": str(error), "cause": "garbage"}


def execute(words: list[str], folder: Path, import_path: list[str]) -> tuple[int, str, str]:
    """Its exit code, and the ends of its stdout and stderr."""
    environment = os.environ | {"PWD": str(folder)}
    if import_path:
        entries = filter(None, [*import_path, os.environ.get("PYTHONPATH")])
        environment["PYTHONPATH"] = os.pathsep.join(entries)
    own_group = sys.platform == "linux" and hasattr(os, "killpg")  # only there can it be followed
    stdout, stderr = Tail(STDOUT_KEPT), Tail(STDERR_KEPT)
    with closing(stdout), closing(stderr):
        script = subprocess.Popen(
            words,
            cwd=folder,
            env=environment,
            stdout=stdout.sink,
            stderr=stderr.sink,
            start_new_session=own_group,
        )
        code = script.wait()
        if own_group:
            with suppress(ProcessLookupError):
                os.killpg(script.pid, signal.SIGKILL)
    return code, stdout.take().replace("\r\n", "\n"), stderr.take()


def written(path: Path) -> str:
    if not path.is_file():
        raise Garbage("wrote nothing to {out}")
    if path.stat().st_size > LONGEST_LINE:
        raise Garbage(f"wrote over {LONGEST_LINE >> 20} MB to {{out}}")
    return path.read_text(encoding="utf-8-sig", errors="replace")


def parsed(text: str) -> object:
    try:
        return decode(text.encode())
    except ValueError:
        raise Garbage(f"wrote {brief(text)} to {{out}}, which is not JSON: see --pattern") from None


def captured(text: str, pattern: str) -> dict[str, float | None]:
    """Of several matches for one metric, the last counts."""
    found: dict[str, str] = {}
    for match in re.finditer(pattern, text, re.MULTILINE):
        groups = match.groupdict() or {"AP": match[1]}
        found |= {name: value.strip() for name, value in groups.items() if value is not None}
    if not found:
        raise Garbage(f"nothing matches --pattern in its output, which ends {text[-200:]!r}")
    try:
        return {
            name: None if value.lower() in UNDEFINED else float(value)
            for name, value in found.items()
        }
    except ValueError:
        raise Garbage(f"--pattern captured {brief(found)}, which is not only numbers") from None


def scaled(decoded: object, options: ScriptOptions) -> dict[str, Any]:
    def fraction(value: float | None) -> float | None:
        is_marked = shown(value) == shown(options.undefined)  # so that NaN equals NaN
        return None if value is None or is_marked else value / options.scale

    reply = reply_of(decoded)
    if isinstance(reply, Declined):
        return {"declined": reply.reason}
    if isinstance(reply, Failed):
        return {"error": reply.message, "cause": reply.cause}
    return {
        **{name: fraction(value) for name, value in reply.metrics.items()},
        "classes": {category: fraction(value) for category, value in reply.classes.items()},
    }
