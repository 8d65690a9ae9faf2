"""Serves a Python adapter over the line protocol of docs/adapters.md."""

from __future__ import annotations

import faulthandler
import gc
import json
import os
import sys
import traceback
from contextlib import suppress
from functools import partial, reduce
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any, BinaryIO

from ..inference.signatures import is_adapter
from .calling import Adapter, call, describe, one_line
from .editing import Editor
from .missing import past_obstacles
from .shared_state import SharedState
from .stand_ins import MissingModuleUsed
from .stateful import methods_of
from .their_files import STANDARD_LIBRARY, code_of
from .watching import Watcher, obstacle

HERE = Path(__file__).parent
FORMAT_VERSION = 1
FACTS = "refmap_worker"  # the key of what this worker says beyond the line protocol


class NotLoaded(Exception):
    """Says why, in full."""


def main() -> None:
    """The one argument is a JSON object: the scratch folder, and the arguments of `load`."""
    job = json.loads(sys.argv.pop())
    scratch = job.pop("scratch")
    requests, replies = private_channel()
    log = os.fdopen(os.dup(2), "w", errors="backslashreplace")
    faulthandler.enable(log)  # a segfault then shows where it happened

    watcher = Watcher()
    if job["folders"]:  # the code is the user's, and not a known adapter or a script's
        watcher.start()

    task, known = job.pop("task", None), json.loads(requests.readline()).get(FACTS)
    try:
        adapter, identity, inferred = adapter_for(job, task, scratch, known)
    except BaseException as error:
        send(replies, {"format_version": FORMAT_VERSION, "error": why_not_loaded(error)})
        return
    facts = {"methods": methods_of(adapter), "inferred": inferred, **watcher.news()}
    shared = SharedState(adapter if methods_of(adapter) else None)
    send(replies, {"format_version": FORMAT_VERSION, **identity, FACTS: facts})
    editor = None
    for request in map(parse, requests):
        if trial := request["case"].pop("trial", None):
            editor = editor or Editor(
                lambda: adapter_for(job, task if inferred else None, scratch, inferred)[0], scratch
            )
            calling = partial(call, case_input=request["case"], log=log, scratch=scratch)
            send(
                replies,
                {
                    "id": request["id"],
                    "reply": editor.reply(trial, calling, bool(request.get("isolate"))),
                },
            )
            continue
        reply = None
        if request.get("isolate"):
            shared.restore()
        with suppress(MissingModuleUsed):  # the news tells of it
            reply = call(adapter, request["case"], log, scratch)
        send(replies, {"id": request["id"], "reply": reply, FACTS: watcher.news(reply)})


def private_channel() -> tuple[BinaryIO, BinaryIO]:
    """Moves the conversation off stdin and stdout, out of reach of C code and children too."""
    channel = os.fdopen(os.dup(0), "rb", 1 << 16), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    channel[1].write(b"\n")  # ends any line that was printed while Python started
    return channel


def parse(line: bytes) -> Any:
    collecting = gc.isenabled()
    gc.disable()  # JSON has no cycles, and looking for them slows a large case by half
    request = json.loads(line)
    if collecting:
        gc.enable()
    return request


def send(replies: BinaryIO, message: dict[str, Any]) -> None:
    replies.write(json.dumps(message).encode() + b"\n")
    replies.flush()


def adapter_for(
    job: dict[str, Any], task: dict[str, Any] | None, scratch: str, known: Any
) -> tuple[Adapter, dict[str, str | None], Any]:
    """What is not an adapter gets one, which is `known` or is worked out now and returned too."""
    module, found, identity = load(**job)
    if not task or is_adapter(found):
        return found, identity, None
    from ..inference.inferring import adapted

    adapter, inferred = adapted(module, job["function"], found, task, scratch, known)
    return adapter, identity, inferred


def load(
    source: str,
    function: str,
    folders: list[str],
    distribution: str | None = None,
    keywords: dict[str, Any] | None = None,
) -> tuple[ModuleType, Adapter, dict[str, str | None]]:
    """The source is a file or a module's name. The folders go first on the import path."""
    installed = {"version": installed_version(distribution)} if distribution else {}
    sys.path[:0] = [each for each in folders if not hides_pythons_own(Path(each))]
    if source.endswith(".py"):
        module = import_file(Path(source))
    else:
        module = past_obstacles(partial(import_module, source))
    try:
        found: Any = reduce(getattr, function.split("."), module)
    except AttributeError:
        raise NotLoaded(f"it has no function {function!r}") from None
    if not callable(found):
        raise NotLoaded(f"{function!r} is not a function")
    return (
        module,
        partial(found, **keywords) if keywords else found,
        {**describe(module), **installed},
    )


def hides_pythons_own(folder: Path) -> bool:
    """A package may well have a module called `types`, which is not meant to replace Python's."""
    names = {each.stem for each in folder.glob("*.py")}
    standard = (each.stem for each in STANDARD_LIBRARY.iterdir() if each.stem != "test")
    return "__init__" in names and folder != Path.cwd() and not names.isdisjoint(standard)


def installed_version(distribution: str) -> str:
    from importlib import metadata  # slow to import

    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        raise NotLoaded(
            f"it is not installed: run `{sys.executable} -m pip install {distribution}`, "
            "or name its environment with --python"
        ) from None


def module_name(path: Path) -> tuple[str, Path]:
    """A file inside a package gets its dotted name, so that its relative imports work."""
    name, folder = path.stem, path.parent
    while (folder / "__init__.py").is_file() and folder.name.isidentifier():
        name, folder = f"{folder.name}.{name}", folder.parent
    return name, folder


def import_file(path: Path) -> ModuleType:
    name, folder = module_name(path)
    sys.path.append(str(folder))
    if name not in sys.modules:
        try:
            return executed(path, name)
        except ImportError as error:
            if error.name != name:  # or else its package imports it, and found it half loaded
                raise
            del sys.modules[name]
    return executed(path, f"{name}_adapter")


def executed(path: Path, name: str) -> ModuleType:
    spec = spec_from_file_location(name, path)
    assert spec is not None
    module = sys.modules[name] = module_from_spec(spec)
    exec(code_of(str(path)), vars(module))
    sys.modules[name] = sys.modules.pop(name)  # after what it imported, as any import leaves it
    return module


def why_not_loaded(error: BaseException) -> str:
    reason = one_line(error)
    if blocked := obstacle(reason):
        return blocked
    if isinstance(error, NotLoaded):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [
        frame
        for frame in frames
        if Path(frame.filename).parent != HERE and "importlib" not in frame.filename
    ]
    if theirs:
        reason += f" ({Path(theirs[-1].filename).name}, line {theirs[-1].lineno})"
    if isinstance(error, ModuleNotFoundError):
        reason += f": install it for {sys.executable}, or name its environment with --python"
    return reason
