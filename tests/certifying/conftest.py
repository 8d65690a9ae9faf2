import json
from contextlib import nullcontext

import pytest
import toys
from click.testing import CliRunner

from refmap_conformance.adapters import InProcess
from refmap_conformance.cli import main
from refmap_conformance.commands import certify, compare
from refmap_conformance.suite import selection
from refmap_conformance.suite.worked import worked_cases

FEW = (
    "averaging/two-classes",
    "cap/given-caps",
    "geometry/detection-past-the-right-edge",
    "ignoring/crowd-match-is-not-false",
    "ignoring/crowd-missed",
    "matching/repeat-is-false",
    "ranking/negative-scores",
    "ranking/scores-above-one",
    "ranking/tie-false-listed-first",
    "ranking/tie-hit-listed-first",
    "robustness/nan-score",
    "robustness/no-detections",
    "thresholds/given-lower",
    "undefined/no-objects",
)


@pytest.fixture
def few_cases(monkeypatch):
    """Makes the suite the worked cases of this list, which a test may change."""
    names = list(FEW)

    def suite_cases(protocol, iou_type, seed):
        return (case for case in worked_cases(protocol, iou_type) if case.name in names)

    monkeypatch.setattr(selection, "suite_cases", suite_cases)
    return names


@pytest.fixture
def refmap_cli(few_cases, monkeypatch, tmp_path):
    """Runs a command on the few cases. `toys:NAME` is called in this process, to be quick."""
    for module in (certify, compare):

        def open_evaluator(spec, scope=None, really=module.open_evaluator):
            source, _, name = spec.name.partition(":")
            if source != "toys":
                return really(spec, scope)
            return nullcontext(InProcess(getattr(toys, name)))

        monkeypatch.setattr(module, "open_evaluator", open_evaluator)
    monkeypatch.chdir(tmp_path)

    def run(*words, status):
        result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in words else result.output

    return run


@pytest.fixture
def verdict_of(refmap_cli):
    def run(name, *words, status):
        return refmap_cli("certify", f"toys:{name}", "--no-diagnosis", *words, status=status)

    return run


@pytest.fixture
def example_files(root):
    return [root / "fixtures/example" / f"{name}.json" for name in ("ground_truth", "detections")]
