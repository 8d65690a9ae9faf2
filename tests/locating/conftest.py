import json

import pytest
from click.testing import CliRunner

from refmap_conformance.cases.case import box_count
from refmap_conformance.cli import main
from refmap_conformance.commands import certify
from refmap_conformance.suite import suite_cases
from refmap_conformance.suite.selection import Selection


@pytest.fixture(scope="session")
def small_cases():
    return [case for case in suite_cases("voc2010") if box_count(case.question) <= 150]


@pytest.fixture
def certified(tmp_path, monkeypatch, small_cases):
    """Runs certify under voc2010 in an empty folder, on the small cases to be quick."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(certify, "suite_selection", lambda scope: Selection(scope, small_cases))

    def run(target, *words):
        words = ["certify", target, "--protocol", "voc2010", "--json", *words]
        result = CliRunner().invoke(main, words, catch_exceptions=False)
        assert result.exit_code in (0, 1), result.stderr
        return json.loads(result.stdout), result.stderr

    return run
