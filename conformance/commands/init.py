"""refmap init"""

import os
import shlex
from pathlib import Path

import click

from refmap.errors import CannotRun
from refmap.terminal import printable
from refmap.writing import write_whole

TEMPLATES = Path(__file__).parent.parent / "adapters" / "templates"


@click.command("init")
@click.argument("folder", default=".", type=click.Path(file_okay=False, path_type=Path))
def command(folder: Path) -> None:
    """Write an adapter and a pytest file into FOLDER (by default, here).

    Both run as they are. Neither is written if one of them exists.
    """
    adapter, test = folder / "refmap_adapter.py", folder / "test_conformance.py"
    for path in (adapter, test):
        if os.path.lexists(path):
            raise CannotRun(f"{path} exists, so nothing was written: name another folder")
    for path in (adapter, test):
        write_whole(path, (TEMPLATES / f"{path.name}.txt").read_bytes())
    for line in (
        f"Wrote {adapter} and {test}.",
        "Put your evaluator in the first, then run either of:",
        f"  refmap certify {shlex.quote(f'{adapter}:evaluate')}",
        f"  pytest {shlex.quote(str(test))}",
    ):
        click.echo(printable(line))
