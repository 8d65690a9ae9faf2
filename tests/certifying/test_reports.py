"""JUnit XML and the HTML page, drawn from a stored certificate and from live runs."""

import json
import os
import shutil
from pathlib import Path
from xml.etree import ElementTree

import msgspec
import pytest
from msgspec.structs import replace
from toys import MARKUP

from refmap_conformance.certification.certificate import Certificate
from refmap_conformance.reports.drawing import panels
from refmap_conformance.reports.junit import Timing, junit_xml
from refmap_conformance.reports.page import html_page
from refmap_conformance.reports.terminal import print_certificate
from refmap_conformance.suite.worked import worked_cases

STORED = Path(__file__).parent / "stored"
SPELT_OUT = MARKUP.replace("\x1b", "\\x1b").replace("\x00", "\\x00")
USERS_TEXT = ("name", "version", "headline", "command", "message", "stderr", "reason", "working")


@pytest.fixture(scope="module")
def certificate():
    return msgspec.json.decode((STORED / "certificate-1.json").read_bytes(), type=Certificate)


@pytest.fixture(scope="module")
def marked_up():
    """The stored certificate, with markup in every text that a user or an evaluator supplies."""

    def mark(record):
        return record | {key: MARKUP for key in USERS_TEXT if isinstance(record.get(key), str)}

    document = json.loads((STORED / "certificate-1.json").read_text(), object_hook=mark)
    return msgspec.convert(document, Certificate)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    webdriver = pytest.importorskip("selenium.webdriver")
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver):
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    flags = [
        "headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync",
        "disable-background-networking", "disable-component-update",
        f"user-data-dir={tmp_path_factory.mktemp('profile')}",
        *(["no-sandbox"] if os.geteuid() == 0 else []),
    ]  # fmt: skip
    for flag in flags:
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        yield chrome


@pytest.fixture
def open_page(browser, tmp_path):
    def load(certificate, width):
        (tmp_path / "page.html").write_bytes(html_page(certificate))
        size = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        browser.get((tmp_path / "page.html").as_uri())
        browser.execute_script("document.querySelectorAll('details').forEach(d => d.open = true)")
        return browser.find_element("tag name", "body").text

    return load


@pytest.mark.parametrize("width", [340, 1280])
def test_the_page_holds_the_record_and_fits_the_screen(browser, open_page, certificate, width):
    text = open_page(certificate, width)
    facts = [certificate.headline, certificate.command, certificate.suite.hash, "C8 Crowds"]
    facts += [certificate.evaluator.source_hash, certificate.diagnosis.causes[0].fix]
    for fact in (*facts, "Largest error", "Seed", "On your data", "Always counts", "It stays free"):
        assert fact in text
    root = "document.documentElement"
    assert browser.execute_script(f"return {root}.scrollWidth <= {root}.clientWidth")
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []
    pictures = browser.find_elements("css selector", ".cause svg")
    assert pictures
    for picture in pictures:
        frame = picture.rect
        for part in picture.find_elements("css selector", "path, circle, text"):
            assert 0 <= part.rect["x"] - frame["x"] <= frame["width"] - part.rect["width"]
            assert 0 <= part.rect["y"] - frame["y"] <= frame["height"] - part.rect["height"]


def test_markup_stays_text_on_the_page(browser, open_page, marked_up):
    assert SPELT_OUT in open_page(marked_up, 340)
    assert browser.find_elements("css selector", "script, img") == []
    assert browser.title.startswith(SPELT_OUT)


def test_markup_stays_text_in_junit(marked_up):
    failure = ElementTree.fromstring(
        junit_xml(replace(marked_up, gate=None, baseline=None), Timing(0, {}))
    ).find(".//failure")
    assert failure.get("message") == SPELT_OUT


def test_escapes_stay_text_on_the_terminal(marked_up, capsys):
    print_certificate(marked_up)
    printed = capsys.readouterr().out
    assert SPELT_OUT in printed
    assert printed.replace("\n", "").isprintable()


def test_an_error_message_stays_text_from_the_evaluator_to_each_report(verdict_of):
    files = ["--html", "page.html", "--junit", "junit.xml", "--certificate", "certificate.json"]
    assert SPELT_OUT in verdict_of("markup_on_crowds", *files, status=1)
    assert "<script" not in Path("page.html").read_text()
    assert "&lt;script&gt;" in Path("page.html").read_text()
    assert SPELT_OUT in "".join(ElementTree.parse("junit.xml").getroot().itertext())
    assert MARKUP in json.loads(Path("certificate.json").read_text())["failures"][0]["message"]


@pytest.mark.parametrize(
    ("name", "status", "failures", "skipped"),
    [
        ("right", 0, 0, 0),
        ("reverses_ties", 0, 0, 2),
        ("counts_crowds", 1, 3, 0),  # two cases and the verdict
        ("declines_crowds", 1, 3, 0),
    ],
)
def test_junit_fails_when_the_run_does(verdict_of, few_cases, name, status, failures, skipped):
    verdict_of(name, "--junit", "junit.xml", status=status)
    counts = ElementTree.parse("junit.xml").find("testsuite").attrib
    expected = {"tests": len(few_cases) + 1, "failures": failures, "skipped": skipped}
    assert {key: int(counts[key]) for key in expected} == expected


def test_a_closed_pipe_does_not_leave_an_older_certificate(verdict_of, monkeypatch):
    def closed(certificate, is_verbose):
        raise BrokenPipeError

    verdict_of("right", "--certificate", "certificate.json", status=0)
    monkeypatch.setattr("refmap_conformance.commands.output.print_certificate", closed)
    verdict_of("counts_crowds", "--certificate", "certificate.json", status=2)
    assert json.loads(Path("certificate.json").read_text())["verdict"] == "deviates"


def test_junit_passes_what_a_baseline_accepts(verdict_of):
    verdict_of("counts_crowds", "--baseline", "b.json", "--update-baseline", status=0)
    verdict_of("counts_crowds", "--baseline", "b.json", "--junit", "junit.xml", status=0)
    assert ElementTree.parse("junit.xml").find(".//failure") is None


@pytest.mark.parametrize("iou_type", ["bbox", "segm", "keypoints"])
def test_every_worked_case_can_be_drawn(iou_type):
    for case in worked_cases("coco", iou_type):
        for panel in panels(case.question):
            for x, y in (point for shape in panel.shapes for point in shape.points):
                assert 0 < x < panel.width, case.name
                assert 0 < y < panel.height, case.name


def paths_in(document, prefix=""):
    if isinstance(document, list):
        return {path for each in document for path in paths_in(each, prefix)}
    if not isinstance(document, dict):
        return {prefix}
    return {path for key, each in document.items() for path in paths_in(each, f"{prefix}.{key}")}


def test_no_field_of_a_version_1_certificate_has_gone(certificate):
    stored = json.loads((STORED / "certificate-1.json").read_text())
    assert paths_in(stored) <= paths_in(msgspec.to_builtins(certificate, str_keys=True))
