"""The report as users get it: from the command line and Python, in each format."""

import csv
import io
import json
import shutil
from hashlib import sha256
from html.parser import HTMLParser
from pathlib import Path

import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt
from msgspec.structs import replace

import refmap
from refmap.report.writers import WRITERS
from refmap_conformance.cli import main

EXAMPLE = Path(__file__).parents[2] / "fixtures" / "example"
GT, DT = EXAMPLE / "ground_truth.json", EXAMPLE / "detections.json"
NAMES = ["a_b & 5% \\input{x}", "[1] $x^2$ ~#|", '=cmd|<b>"x"</b>', "*bold* -- `\x1b[2J"]


def run(*words):
    return CliRunner().invoke(main, ["report", *map(str, words)])


def finding(count, image_count=120, names=("cat",)):
    """Ground truth with an object in each image, and detections that find the first few."""
    rows = [
        {"image_id": image, "category_id": image % len(names), "bbox": [10, 10, 50, 50]}
        for image in range(image_count)
    ]
    truth = {
        "images": [{"id": image} for image in range(image_count)],
        "categories": [{"id": id, "name": name} for id, name in enumerate(names)],
        "annotations": rows,
    }
    return truth, [row | {"score": 0.9} for row in rows[:count]]


def compared(*counts, **options):
    models = [finding(count)[1] for count in counts]
    return refmap.make_report(finding(0)[0], *models, protocol="voc2010", **options)


@pytest.fixture(scope="module")
def awkward():
    truth, detections = finding(100, names=NAMES)
    moved = [row | {"category_id": 0} for row in detections]
    return refmap.make_report(truth, detections, moved, names=["_m&1", "</title>%2"], bootstrap=40)


def test_json_has_the_numbers_of_evaluate_and_their_differences(tmp_path):
    fewer = tmp_path / "fewer.json"
    fewer.write_text(json.dumps(json.loads(DT.read_text())[::2]))
    document = json.loads(run(GT, DT, fewer, "--json").stdout)
    first, second = (refmap.evaluate(GT, each) for each in (DT, fewer))
    assert [model["name"] for model in document["models"]] == ["detections", "fewer"]
    assert [model["metrics"] for model in document["models"]] == [first.metrics, second.metrics]
    assert document["models"][0]["classes"] == first.classes
    [difference] = document["differences"]
    assert difference["metrics"]["AP"] == second.metrics["AP"] - first.metrics["AP"]
    for each in *document["models"], difference:
        assert list(each["intervals"]) == ["AP", "AP50", "AP75"]
        assert all(-1 <= low < high <= 1 for low, high in each["intervals"].values())
    assert document["signature"] == f"{first.signature} | bootstrap=1000 | seed=0"


def test_open_images_from_its_own_files_whose_labels_are_hashed_too(tmp_path):
    corners = "XMin,XMax,YMin,YMax"
    files = {
        "boxes.csv": f"ImageID,LabelName,{corners},IsGroupOf\na,cat,0,0.5,0,0.5,0\n",
        "labels.csv": "ImageID,LabelName,Confidence\na,cat,1\nb,cat,0\n",
        "found.csv": f"ImageID,LabelName,Score,{corners}\na,cat,0.8,0,0.5,0,0.5\n"
        "b,cat,0.9,0,0.5,0,0.5\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_bytes(text.encode())
    boxes, labels, found = (tmp_path / name for name in files)
    done = run(boxes, found, "--protocol=openimages", "--image-labels", labels, "--json")
    [model] = json.loads(done.stdout)["models"]
    # Two copies of a give 1, and two of b have no object.
    assert (model["metrics"], model["intervals"]) == ({"AP": 0.5}, {"AP": [0.5, 1]})
    sums = (f"{sha256(each.read_bytes()).hexdigest()}  {each.name}\n" for each in (boxes, labels))
    assert model["sha256"]["ground_truth"] == sha256("".join(sums).encode()).hexdigest()


def test_the_interval_of_a_share_is_the_binomials():
    """AP is the share of 120 images that are found, here a half: 0.5 ± 1.96 × √(0.25 / 120)."""
    assert compared(60).models[0].intervals["AP"] == pytest.approx((0.41, 0.59), abs=0.012)


def test_pairing_shows_a_difference_that_the_two_intervals_hide():
    report = compared(60, 68, 61, 60, 52)
    assert report.models[1].intervals["AP"][0] < report.models[0].intervals["AP"][1]
    assert [each.is_clear["AP"] for each in report.differences] == [True, False, False, True]
    assert report.differences[2].intervals["AP"] == (0, 0)
    text = " ".join(report.text().split())
    assert "model 2 is 6.67 points of AP above model 1. That is clear of the noise" in text
    assert "model 3 is 0.83 points of AP above model 1. That is within the noise" in text
    assert "model 4 has the same AP as model 1" in text
    assert "model 5 is 6.67 points of AP below model 1. That is clear" in text
    assert "the noise of the test set, and not of training" in text
    assert "the intervals are" not in text  # no warning about them


def test_the_seed_fixes_the_report():
    first, again, other = (compared(60, seed=seed, bootstrap=50).models for seed in (1, 1, 2))
    assert first == again != other


def test_without_resamples_nothing_is_claimed():
    report = compared(10, 100, bootstrap=0)
    assert (report.models[0].intervals, report.differences[0].is_clear) == ({}, {})
    assert "the noise is unknown" in " ".join(report.text().split())
    assert "bootstrap" not in report.signature


def test_few_images_and_rare_classes_get_a_warning():
    truth, detections = finding(9, image_count=9, names=["five", "four"])
    report = refmap.make_report(truth, detections, bootstrap=40)
    assert report.rare_classes == ["four"]
    assert report.text().count("warning: ") == 2


def test_an_interval_that_is_off_centre_is_not_offered_for_citing():
    centred = compared(60, 68)
    assert "model 1 50.00 [4" in centred.text()
    first, second = centred.models
    shifted = replace(centred, models=[replace(first, intervals={"AP": (0.49, 0.6)}), second])
    assert "model 1 50.00; model 2 56.67; model 2 - model 1 +6.67 [+" in shifted.text()
    assert "the AP of model 1 is far from the middle" in " ".join(shifted.text().split())


def test_models_that_are_scored_on_different_images_are_refused(tmp_path):
    """The name of a VOC results file says which list of images it answers."""
    box = "<bndbox><xmin>1</xmin><ymin>1</ymin><xmax>30</xmax><ymax>30</ymax></bndbox>"
    xml = f"<annotation><object><name>cat</name>{box}</object></annotation>"
    files = {"Annotations/a.xml": xml, "Annotations/b.xml": xml}
    for name, images in ("val", "a"), ("test", "a\nb"):
        files[f"ImageSets/Main/{name}.txt"] = images
        files[f"{name}/comp4_det_{name}_cat.txt"] = "a 0.9 1 1 30 30"
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    done = run(*(tmp_path / each for each in ("Annotations", "val", "test")), "--protocol=voc2010")
    assert (done.exit_code, done.stdout) == (2, "")
    assert "val and test are not scored on the same objects (1 and 2)" in done.stderr


@pytest.mark.parametrize("empty", ["detections", "objects", "everything"])
def test_empty_input_is_shown_in_every_format(empty):
    truth, detections = finding(2, image_count=0 if empty == "everything" else 3)
    if empty == "objects":
        truth["annotations"] = []
    report = refmap.make_report(
        truth, [], [] if empty == "detections" else detections, bootstrap=40
    )
    assert report.models[0].metrics["AP"] == (0 if empty == "detections" else None)
    for text in *map(report.text, WRITERS), report.json(), report.html():
        assert "seed=0" in text


def test_files_of_one_name_are_told_apart_by_their_folders(tmp_path):
    paths = [tmp_path / name / "out" / "dt.json" for name in ("a", "b")]
    for path in paths:
        path.parent.mkdir(parents=True)
        shutil.copy(DT, path)
    for given, names in (paths, ["a/out/dt", "b/out/dt"]), (paths[:1] * 2, ["dt (1)", "dt (2)"]):
        assert [m.name for m in refmap.make_report(GT, *given, bootstrap=0).models] == names


def test_each_model_has_its_own_given_overlaps():
    truth, detections = finding(2, image_count=2)
    overlaps = [lambda detection, obj: 1.0, lambda detection, obj: 0.3]
    report = refmap.make_report(truth, detections, detections, overlaps=overlaps, bootstrap=0)
    assert [model.metrics["AP"] for model in report.models] == [1, 0]
    assert report.models[1].errors.kinds["localisation"].count == 2
    with pytest.raises(refmap.InputError, match="one for each"):
        refmap.make_report(truth, detections, detections, overlaps=overlaps[0])


def test_the_signature_is_one_short_line_whatever_classes_are_listed():
    names = [f"class number {each}" for each in range(50)] + ["two\nlines"]
    truth, detections = finding(100, names=names)
    signatures = {
        refmap.make_report(truth, detections, classes=listed, bootstrap=0).signature
        for listed in (names[:40], names[1:41], names[-1:])
    }
    assert len(signatures) == 3
    assert all(len(each) < 70 and each.isprintable() for each in signatures)


def test_names_stay_text_in_a_terminal(awkward):
    assert "\x1b" not in awkward.text()
    assert NAMES[0] in awkward.text()


def test_csv_is_one_table_whose_names_cannot_run(awkward):
    rows = list(csv.DictReader(io.StringIO(awkward.text("csv", digits=6))))
    assert len(rows) == 3 * (1 + len(NAMES))
    assert {NAMES[0], f"'{NAMES[2]}"} < {row["class"] for row in rows}
    expected = [awkward.differences[0].metrics["AP"], *awkward.differences[0].intervals["AP"]]
    cells = [float(rows[2][name]) / 100 for name in ("AP", "AP_low", "AP_high")]
    assert cells == pytest.approx(expected, abs=1e-8)
    assert {row["signature"] for row in rows} == {awkward.signature}


class Parsed(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.texts, self.sources = [], [], []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, text):
        self.texts.append(text)


def test_names_stay_text_in_markdown(awkward):
    parsed = Parsed(MarkdownIt().enable("table").render(awkward.text("markdown")))
    assert {*NAMES[:3], "*bold* -- `\\x1b[2J", "_m&1", "</title>%2"} < set(parsed.texts)
    assert parsed.tags.count("table") == 6


def test_the_page_needs_no_other_file_and_names_stay_text(awkward):
    parsed = Parsed(awkward.html())
    assert {*NAMES[:3], "</title>%2"} < set(parsed.texts)
    assert len(parsed.sources) == 6
    assert all(source.startswith("data:image/svg+xml") for source in parsed.sources)


def test_latex_spells_out_its_special_characters(awkward):
    text = awkward.text("latex")
    assert r"a\_b \& 5\% \textbackslash{}input\{x\} & 30 & " in text
    assert r"{[}1] \$x\textasciicircum{}2\$ \textasciitilde{}\#\textbar{} & " in text
    assert f"$-${-100 * awkward.differences[0].metrics['AP']:.2f}" in text


@pytest.mark.parametrize(
    ("kind", "start"), [("pdf", b"%PDF"), ("svg", b"<?xml"), ("png", b"\x89PNG")]
)
def test_plots_are_saved(tmp_path, kind, start):
    done = run(GT, DT, "--bootstrap", 40, "--plots", tmp_path, "--plot-format", kind)
    assert done.exit_code == 0
    names = ["confusion-1", "errors", "f1", "intervals", "precision-recall"]
    assert sorted(path.name for path in tmp_path.iterdir()) == [f"{each}.{kind}" for each in names]
    assert all(path.read_bytes().startswith(start) for path in tmp_path.iterdir())


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--bootstrap", 5], "from 40 to"),
        (["--bootstrap", 10**9], "from 40 to"),
        (["--seed", -1], "seed must be"),
        (["--name", "a", "--name", "b"], "one for each of the 1"),
        (["--at-confidence", "nan"], "finite"),
        (["--json", "--format", "csv"], "not both"),
        (["--plot-format", "svg"], "needs --plots"),
        (["missing.json"], "missing.json"),
    ],
)
def test_refusals(words, message):
    done = run(GT, DT, *words)
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr


def test_ground_truth_that_can_be_read_only_once_is_refused_for_two_models():
    assert "cannot be a stream" in run("-", DT, DT).stderr


def test_the_page_never_replaces_results(tmp_path):
    results = Path(shutil.copy(DT, tmp_path))
    assert run(GT, "--html", results, DT).exit_code == 2
    assert results.read_bytes() == DT.read_bytes()


def test_models_are_paired_whether_their_image_ids_are_text_or_numbers():
    truth, found = finding(60)
    for row in *truth["annotations"], *truth["images"]:
        row.update({key: str(row[key]) for key in ("id", "image_id") if key in row})
    as_text = [row | {"image_id": str(row["image_id"])} for row in found]
    report = refmap.make_report(truth, as_text, found, protocol="voc2010", bootstrap=40)
    assert (report.image_count, report.differences[0].intervals["AP"]) == (120, (0, 0))
