"""Certifies the public evaluators, checks what was found, and rewrites docs/evaluators.md."""

import sys
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

import click
from certifying import (
    ROOT,
    built_python,
    diagnose,
    holds_baseline,
    kept_certificate,
    write_workload,
)
from checks import faults
from page import page
from subjects import SPECIMENS, SUBJECTS, Subject

from refmap.writing import write_whole


@click.command(help=__doc__)
@click.option("--check-baselines", is_flag=True, help="Only hold the light packages to baselines.")
@click.option("--update-baselines", is_flag=True, help="Only rewrite those baselines.")
@click.option(
    "--only",
    multiple=True,
    metavar="PATTERN",
    help="Run just these, such as 'tidecv.*', and whatever has no certificate yet.",
)
@click.option(
    "--python",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Use the packages that this Python has, and build no environment.",
)
@click.option("--jobs", type=click.IntRange(1), default=2, help="Certifications at a time.")
def main(
    check_baselines: bool,
    update_baselines: bool,
    only: tuple[str, ...],
    python: Path | None,
    jobs: int,
) -> None:
    def is_chosen(subject: Subject) -> bool:
        return not only or any(fnmatch(subject.name, pattern) for pattern in only)

    def with_pythons(subjects: list[Subject]) -> tuple[list[Subject], list[Path]]:
        return subjects, [python or built_python(each.environment) for each in subjects]

    with ThreadPoolExecutor(jobs) as pool:
        if check_baselines or update_baselines:
            light = [s for s in SUBJECTS if s.is_main and s.environment == "light" and is_chosen(s)]
            if not light:
                raise click.UsageError("--only matches no package that has a baseline")
            check = partial(holds_baseline, update=update_baselines)
            sys.exit(not all(list(pool.map(check, *with_pythons(light)))))
        subjects = [*SUBJECTS, *SPECIMENS]
        wanted = [each for each in subjects if is_chosen(each) or not kept_certificate(each)]
        write_workload()
        list(pool.map(diagnose, *with_pythons(wanted)))

    certificates = {each: kept_certificate(each) for each in subjects}
    write_whole(ROOT / "docs" / "evaluators.md", page(certificates).encode())
    sys.exit("\n".join(faults(certificates)) or 0)


if __name__ == "__main__":
    main()
