import csv
import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner
from explain_data import box, ground_truth, worked_input
from PIL import Image
from rich.cells import cell_len

from refmap.cli import COMMANDS, Commands

EVERY_VIEW = ("--image", "1", "--f1", "--per-image", "--ties", "--side-by-side")


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")


def save(truth, detections):
    Path("gt.json").write_text(json.dumps(truth))
    Path("dt.json").write_text(json.dumps(detections))


def explain(*options, status=0):
    arguments = ["explain", "gt.json", "dt.json", *options]
    ran = CliRunner().invoke(Commands(COMMANDS), arguments, catch_exceptions=False)
    assert ran.exit_code == status, ran.output
    return ran


def rows_of(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def svg_text(path):
    return " ".join(ElementTree.parse(path).getroot().itertext())


def save_many(class_count=2):
    names = [f"class {number}" for number in range(class_count)]
    objects = [box(0, category=number + 1) for number in range(class_count)]
    detections = [box(8 * (row % 70), score=1 - row / 1000) for row in range(500)]
    save(ground_truth(objects, classes=names), detections)


def test_the_summary_of_a_small_input_holds_its_table_and_terms():
    case_input = worked_input("examples/twenty-four-detections", "voc2010")
    save(case_input["ground_truth"], case_input["detections"])
    text = explain("--protocol", "voc2010", "--iou", "0.3").stdout
    for part in "1/15 * 1", "1/15 * 2/3", "4/15 * 3/7", "1/15 * 7/23", "0.223464 to 0.245687":
        assert part in " ".join(text.split())
    lines = [line.split() for line in text.splitlines()]
    ranked = [line for line in lines if len(line) > 5 and line[-1].endswith("/15")]
    assert len(ranked) == 24 and ranked[-1][-2:] == ["7/24", "7/15"]


def test_large_data_is_summarised_and_its_export_is_whole():
    save_many()
    summary = explain("--csv", "all.csv").stdout
    assert len(summary.splitlines()) < 25 and "--class NAME" in summary
    assert (
        "495 more rows" in explain("--class", "class 0", "--rows", "5", "--csv", "one.csv").stdout
    )
    for name in "all.csv", "one.csv":
        rows = rows_of(name)
        assert [row["detection"] for row in rows] == list(map(str, range(500)))
        assert (rows[-1]["reason"], rows[-1]["format_version"]) == ("cap", "1")


def test_json_is_one_document_with_every_row():
    save_many()
    document = json.loads(explain("--class", "1", "--json", "--csv", "out").stdout)
    assert document["format_version"] == 1 and document["metrics"]["AP"] == 1 / 2
    assert len(document["ranked"][0]["rows"]) == 500
    document = json.loads(explain(*EVERY_VIEW, "--json").stdout)
    assert document.keys() >= {"image", "f1", "per_image", "ties", "side_by_side"}


def test_the_threshold_size_and_confidence_can_be_chosen():
    save(ground_truth([box(0)]), [box(0, 28, score=0.5)])

    def counts(*options):
        point = json.loads(explain("--json", *options).stdout)["at_confidence"][0]
        return point["true"], point["false"], point["missed"]

    assert counts("--at-confidence", "0.5") == (1, 0, 0)
    assert counts("--at-confidence", "0.6") == (0, 0, 1)
    assert counts("--at-confidence", "0", "--at-iou", "0.75") == (0, 1, 1)
    assert counts("--at-confidence", "0", "--size", "l") == (0, 0, 0)


def test_an_overlap_is_not_rounded_up_to_the_threshold_that_it_misses():
    save(ground_truth([box(0, 100)]), [box(0, 49.999, score=1)])
    assert "0.4999" in explain("--class", "cat").stdout


def test_a_folder_gets_every_table():
    save_many()
    explain(*EVERY_VIEW, "--csv", "tables")
    assert {path.stem: len(rows_of(path)) for path in Path("tables").iterdir()} == {
        "detections": 500,
        "objects": 2,
        "overlaps": 1000,
        "f1": 3,
        "per_image": 3,
        "ties": 12,
        "class_ties": 2,
        "side_by_side": 12 + 1 + 1 + 3 * 2,
    }


@pytest.mark.parametrize("objects", [[], [box(0)]])
@pytest.mark.parametrize("detections", [[], [box(0, score=0.5)] * 2])
@pytest.mark.parametrize("view", [(), ("--class", "cat"), EVERY_VIEW])
def test_every_view_copes_with_nothing_to_show(objects, detections, view):
    save(ground_truth(objects), detections)
    text = explain(*view, "--plot", "plot.svg", "--csv", "table.csv").stdout
    assert text.startswith("AP n/a") == (not objects)
    assert "nan" not in text and "None" not in text
    assert Path("table.csv").read_text().startswith("detection,")
    assert svg_text("plot.svg").strip()


@pytest.mark.parametrize("view", [(), ("--class", "1"), EVERY_VIEW])
def test_long_names_fit_80_columns(view):
    truth = ground_truth([box(0)], classes=["猫 " * 60], images=["folder/" * 9 + "last.jpg"])
    save(truth, [box(0, score=0.5), box(30, score=0.5)])
    text = explain(*view).stdout
    assert max(map(cell_len, text.splitlines())) <= 80


@pytest.mark.parametrize("name", ["=1+1", "[b]x\x1b[2J", "$\\frac{$", "<a>&b", "-2", "@x"])
def test_names_stay_text(name):
    save(ground_truth([box(0)], classes=[name], images=[name]), [box(0, score=0.5)])
    spelt = name.replace("\x1b", "\\x1b")
    for view in (), ("--class", "1"), ("--image", "1"):
        text = explain(*view, "--plot", "plot.svg", "--csv", "table.csv").stdout
        assert spelt in text and "\x1b" not in text
        assert spelt in svg_text("plot.svg")
        (row,) = rows_of("table.csv")
        assert row["class_name"] == row["image"] == ("'" + name if name[0] in "=-@" else name)


def test_a_negative_score_stays_a_number():
    save(ground_truth([box(0)]), [box(0, score=-2.5)])
    explain("--csv", "table.csv")
    assert rows_of("table.csv")[0]["score"] == "-2.5"


def test_the_curve_shows_its_envelope_and_sample_points():
    save_many()
    explain("--class", "1", "--plot", "curve.svg")
    assert all(part in svg_text("curve.svg") for part in ("envelope", "101 sample points"))


def test_a_plot_of_1200_classes_stays_a_page():
    save_many(class_count=1200)
    explain("--plot", "classes.PNG")
    with Image.open("classes.PNG") as picture:
        assert picture.format == "PNG" and max(picture.size) < 2000


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--plot", "plot.gif"), ".png or .svg"),
        (("--csv", "table.xlsx"), ".csv file or a folder"),
        (("--csv", "dt.json/table.csv"), "cannot write"),
        (("--class", "horse", "--csv", "table.csv"), "no class"),
        (("--class", "cat", "--per-image"), "pools the classes"),
    ],
)
def test_a_refusal_is_one_line_and_writes_nothing(options, message):
    save(ground_truth([box(0)]), [])
    ran = explain(*options, status=2)
    assert message in ran.stderr and len(ran.output.splitlines()) == 1
    assert sorted(path.name for path in Path().iterdir()) == ["dt.json", "gt.json"]


def test_an_export_never_replaces_an_input():
    save(ground_truth([box(0)]), [])
    before = "image_id,category_id,score,x,y,width,height\n1,1,0.5,0,0,40,40\n"
    Path("dt.csv").write_text(before)
    ran = CliRunner().invoke(Commands(COMMANDS), "explain gt.json dt.csv --csv ./dt.csv")
    assert ran.exit_code == 2 and "would overwrite" in ran.stderr
    assert Path("dt.csv").read_text() == before


def test_an_export_never_replaces_a_file_that_an_option_names():
    save(ground_truth([box(0)]), [])
    Path("images.csv").write_text("1\n")
    words = "explain gt.json dt.json --image-set images.csv --csv images.csv"
    ran = CliRunner().invoke(Commands(COMMANDS), words)
    assert ran.exit_code == 2 and "would overwrite" in ran.stderr
    assert Path("images.csv").read_text() == "1\n"


def test_a_private_file_stays_private_when_it_is_written_again():
    save(ground_truth([box(0)]), [])
    Path("table.csv").touch(0o600)
    before = Path("table.csv").stat().st_mode
    CliRunner().invoke(Commands(COMMANDS), "explain gt.json dt.json --csv table.csv")
    assert Path("table.csv").read_text() and Path("table.csv").stat().st_mode == before


def test_matplotlib_is_imported_only_to_plot_and_pyplot_never():
    save(ground_truth([box(0)]), [])
    script = (
        "import sys, refmap, refmap.commands.explain\n"
        "explain = refmap.evaluate('gt.json', 'dt.json').explain\n"
        "assert explain.classes() and 'matplotlib' not in sys.modules\n"
        "explain.plot('plot.svg')\n"
        "assert 'matplotlib' in sys.modules and 'matplotlib.pyplot' not in sys.modules\n"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
