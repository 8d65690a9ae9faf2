"""refmap report: tables, intervals and errors for one or more models."""

from pathlib import Path
from typing import Any

import click

from ..report.building import DEFAULT_RESAMPLES, make_report
from ..report.output import PLOT_FORMATS
from ..report.writers import WRITERS
from ..terminal import printable
from ..writing import refuse_to_overwrite, write_whole
from .options import choice, reading_options, setting_options


@click.command()
@click.argument("ground_truth", metavar="GT")
@click.argument("detections", metavar="DT [DT ...]", nargs=-1, required=True)
@click.option("--name", "names", multiple=True, help="A model's name: give it once for each DT.")
@choice("--format", WRITERS, "How the tables are written: text by default.")
@click.option("--digits", type=click.IntRange(0, 12), default=2, help="Decimals: 2 by default.")
@click.option(
    "--bootstrap",
    type=int,
    default=DEFAULT_RESAMPLES,
    metavar="N",
    help=f"Resamples of the images: {DEFAULT_RESAMPLES:,} by default, and 0 for no intervals.",
)
@click.option("--seed", type=int, default=0, metavar="N", help="Of the resamples: 0 by default.")
@click.option(
    "--at-confidence", type=float, help="For the confusion matrix: the best F1's by default."
)
@click.option("--html", type=click.Path(dir_okay=False, path_type=Path), help="Write one page.")
@click.option("--plots", type=click.Path(file_okay=False, path_type=Path), help="Save each plot.")
@choice("--plot-format", PLOT_FORMATS, "For --plots: pdf by default.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document, with every digit.")
@setting_options
@reading_options
def command(
    ground_truth: str,
    detections: tuple[str, ...],
    format: str | None,
    digits: int,
    html: Path | None,
    plots: Path | None,
    plot_format: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Compare models on one ground truth (GT), each given by its detections (DT).

    This prints their metrics in points, with 95 % intervals, whether each later model's difference
    from the first is clear of the test set's noise, and where the points went.
    """
    if as_json and format:
        raise click.UsageError("give --json or --format, not both")
    if plot_format and not plots:
        raise click.UsageError("--plot-format needs --plots DIRECTORY")
    if html:
        refuse_to_overwrite(html, [ground_truth, *detections, *options.values()])
        # `--html a.json b.json`, with the page's name forgotten, must not cost a model's results.
        if html.is_file() and html.suffix.lower() not in (".html", ".htm"):
            raise click.UsageError(f"--html would overwrite {printable(html)}: name a .html file")
    report = make_report(ground_truth, *detections, **options)
    try:  # files come first, so that a closed pipe cannot leave older ones
        if html:
            write_whole(html, report.html(digits).encode())
        if plots:
            report.save_plots(plots, plot_format or PLOT_FORMATS[0])
    finally:
        click.echo(report.json() if as_json else report.text(format or "text", digits), nl=as_json)
