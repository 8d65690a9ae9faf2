"""From an evaluator's spec to a running evaluator."""

import hashlib
import json
import os
import shlex
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from refmap.engine.cores import usable_cores
from refmap.errors import CannotRun

from ..suite.scope import Scope
from .inferred import task_of
from .interface import Identity
from .known.registry import KNOWN
from .lines import EXIT_PATIENCE, LineEvaluator
from .process import Launch
from .script.plan import is_file, is_script, plan_of
from .spec import EvaluatorSpec
from .standalone.their_files import hashes_of

LAUNCHER = Path(__file__).parent / "standalone" / "launch.py"
MOST_JOBS = 8  # unless more are asked for: each run may import a framework
SHELL_OPERATORS = {"|", "||", "&&", ">", ">>", "<", "2>", "2>&1"}


@contextmanager
def open_evaluator(spec: EvaluatorSpec, scope: Scope | None = None) -> Iterator[LineEvaluator]:
    """Raises CannotRun if the evaluator will not start.

    It loads while the caller gets on with other work, so a failure to load is raised by the
    first use of `ask` or `identity`. With a scope, Python code that is no adapter gets one.
    """
    if bool(spec.target) == bool(spec.command):
        raise CannotRun("name one evaluator: a known name, file.py:function, or --command 'CMD'")
    launch, named = (
        command_launch(spec) if spec.command else (python_launch(spec, scope), Identity(spec.name))
    )
    evaluator = LineEvaluator(named, launch, spec.timeout, spec.script.resolution, jobs_for(spec))
    evaluator.start()
    try:
        yield evaluator
        evaluator.close(EXIT_PATIENCE)
    finally:
        evaluator.close()


def jobs_for(spec: EvaluatorSpec) -> int:
    """Only a script starts afresh for each case, so that it cannot matter which process runs it."""
    if not (spec.command and is_script(words_of(spec.name), spec.script)):
        return 1
    return spec.script.jobs or min(usable_cores(), MOST_JOBS)


def python_launch(spec: EvaluatorSpec, scope: Scope | None) -> Launch:
    if options := spec.script.arguments():
        raise CannotRun(f"{options[0]} is for a script, which is named with --command")
    python = program(spec.python) if spec.python else sys.executable
    if known := spec.known:
        module = f"_refmap.{known.module}"  # see standalone/launch.py
        return worker(python, module, known.adapter, [], distribution=known.distribution)
    source, colon, function = spec.name.rpartition(":")
    if not (source and colon and function):
        raise CannotRun(not_an_evaluator(spec.name))
    folders = [str(Path.cwd())]
    if source.endswith(".py"):
        path = Path(source).expanduser().resolve()
        if not path.is_file():
            raise CannotRun(f"cannot start {spec.name}: there is no file {source}")
        source, folders = str(path), [str(path.parent), *folders]
    return worker(python, source, function, folders, task=scope and asdict(task_of(scope)))


def worker(python: str, source: str, function: str, folders: list[str], **more: Any) -> Launch:
    job = {"source": source, "function": function, "folders": folders, **more}
    return lambda scratch: [python, str(LAUNCHER), json.dumps(job | {"scratch": scratch})]


def not_an_evaluator(name: str) -> str:
    if name.rstrip(":").endswith(".py"):
        return f"name the function too, as in {name.rstrip(':')}:evaluate"
    if closest := get_close_matches(name.lower(), KNOWN, n=1):
        return f"no evaluator is called {name!r}: did you mean {closest[0]}?"
    return (
        f"no evaluator is called {name!r}: use file.py:function, module:function, "
        f"--command 'CMD', or one of {', '.join(KNOWN)}"
    )


def command_launch(spec: EvaluatorSpec) -> tuple[Launch, Identity]:
    """Its hash is that of the files that the command names, or of its text if it names none."""
    if spec.python:
        raise CannotRun("--python is not for --command: name the interpreter in the command")
    try:
        first, *rest = words_of(spec.name) or [""]
    except ValueError as error:
        raise CannotRun(f"cannot split the command {spec.name!r} into words: {error}") from None
    words = [program(first), *rest]
    if operator := next((word for word in rest if word in SHELL_OPERATORS), None):
        raise CannotRun(f"the command has {operator!r}, but no shell runs it: put it in a script")
    files = [Path(word) for word in [first, *rest] if is_file(word)]
    source = b"".join(map(Path.read_bytes, files)) or os.fsencode(spec.name)
    hashes = hashes_of(set(map(str, files)), Path.cwd().resolve())
    named = Identity(spec.name, source_hash=hashlib.sha256(source).hexdigest(), files=hashes)
    if not is_script(words, spec.script):
        return lambda scratch: words, named
    keywords = {"plan": asdict(plan_of(words, spec.script)), "options": asdict(spec.script)}
    adapter = f"{__package__}.script.run"
    return worker(sys.executable, adapter, "evaluate", [], keywords=keywords), named


def words_of(command: str, separator: str = os.sep) -> list[str]:
    """Where a backslash separates folders, it escapes nothing."""
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    lexer.escape = lexer.escape.replace(separator, "")
    return list(lexer)


def program(name: str) -> str:
    """Its full path. Links are not followed: a virtual environment's python is one."""
    found = shutil.which(Path(name).expanduser() if name.startswith("~/") else name)
    if found is None:
        raise CannotRun(f"cannot run {name}: there is no such program, or it is not executable")
    return str(Path(found).absolute())
