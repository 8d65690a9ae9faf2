"""refmap init"""

import os
import shlex
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from refmap.errors import CannotRun
from refmap.terminal import printable
from refmap.writing import write_whole

from ..adapters import EvaluatorSpec, open_evaluator
from ..adapters.inferred import NotInferred, adapter_file
from ..suite.scope import Scope
from .scope_options import scope_of, target_options

TEMPLATES = Path(__file__).parent.parent / "adapters" / "templates"
ADAPTER, TEST = "refmap_adapter.py", "test_conformance.py"


@click.command("init")
@click.argument("names", nargs=-1, metavar="[EVALUATOR] [FOLDER]")
@target_options
@click.option("--python", metavar="EXE", help="The Python of the evaluator's environment.")
def command(names: tuple[str, ...], **options: Any) -> None:
    """Write an adapter and a pytest file into FOLDER (by default, here).

    With EVALUATOR, as file.py:name or module:name, the adapter is the one that certify would work
    out for it. Without, it is an example that runs as it is. Neither file is written if one of
    them exists.
    """
    has_target = bool(names) and ":" in Path(names[0]).name and not Path(names[0]).is_dir()
    if len(names) > 1 + has_target:
        raise click.UsageError("give an EVALUATOR, a FOLDER, or both in that order")
    folder = Path(*names[has_target:])
    if folder.is_file():
        remedy = f"for the evaluator in it, add its name, as in {folder}:mean_ap"
        raise click.UsageError(f"{folder} is a file, not a folder: {remedy}")
    for path in (folder / ADAPTER, folder / TEST):
        if os.path.lexists(path):
            raise CannotRun(f"{path} exists, so nothing was written: name another folder")
    source = click.get_current_context().get_parameter_source
    if has_target:
        spec = EvaluatorSpec(names[0], python=options["python"])
        write_inferred(spec, scope_of(options, spec.default_protocol), folder)
    elif given := [name for name in options if source(name) is ParameterSource.COMMANDLINE]:
        name = f"--{given[0].replace('_', '-')}"
        raise click.UsageError(f"{name} needs an EVALUATOR: the example is for COCO's boxes")
    else:
        adapter, test = ((TEMPLATES / f"{name}.txt").read_text("utf-8") for name in (ADAPTER, TEST))
        write(folder, adapter, test, "Put your evaluator in the first", "evaluate", [])


def write_inferred(spec: EvaluatorSpec, scope: Scope, folder: Path) -> None:
    """The nearest adapter is written too, but the exit status then says that it does not fit."""
    try:
        with open_evaluator(spec, scope) as evaluator:
            evaluator.ready()
            inferred = evaluator.inferred
    except NotInferred as error:
        if not error.nearest.source:
            raise
        inferred = error.nearest
    if inferred is None:
        raise CannotRun(f"{spec.name} is an adapter already: give it to `refmap certify`")

    keywords = {"protocol": scope.protocol, "iou_type": scope.iou_type, **scope.variant}
    keywords |= {"python": spec.python} if spec.python else {}
    words = [word for key, v in keywords.items() for word in (f"--{key.replace('_', '-')}", v)]
    test = (TEMPLATES / f"{TEST}.txt").read_text("utf-8").replace(":evaluate", f":{inferred.entry}")
    test = test.replace('protocol="coco"', ", ".join(f"{k}={v!r}" for k, v in keywords.items()))
    click.echo(printable(inferred.sentence))
    advice = "Correct the first" if inferred.problem else "Review the first"
    write(folder, adapter_file(inferred, spec.name, folder), test, advice, inferred.entry, words)
    if inferred.problem:
        raise CannotRun(f"the adapter is only the nearest, since {inferred.problem}")


def write(folder: Path, adapter: str, test: str, advice: str, entry: str, words: list[str]) -> None:
    write_whole(folder / ADAPTER, adapter.encode())
    write_whole(folder / TEST, test.encode())
    for line in (
        f"Wrote {folder / ADAPTER} and {folder / TEST}.",
        f"{advice}, then run either of:",
        f"  refmap certify {shlex.join([f'{folder / ADAPTER}:{entry}', *words])}",
        f"  pytest {shlex.quote(str(folder / TEST))}",
    ):
        click.echo(printable(line))
