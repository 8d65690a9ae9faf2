import os
import venv
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
NO_SHARED = "needs ../shared"
IN_CI = os.environ.get("CI") == "true"

settings.register_profile(
    "refmap", deadline=None, derandomize=IN_CI, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("refmap")


@pytest.fixture(scope="session", autouse=True)
def no_terminal():
    """Reports keep to the width in COLUMNS, which pytest-xdist sets."""
    os.environ.pop("COLUMNS", None)


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def shared():
    """The folder of public data sets, which is kept beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip(NO_SHARED)
    return SHARED


@pytest.fixture(scope="session")
def bare_python(tmp_path_factory):
    """The Python of an environment in which nothing is installed."""
    folder = tmp_path_factory.mktemp("bare")
    venv.create(folder, symlinks=True)
    return str(folder / "bin" / "python")


def fail_a_skip_in_ci(report):
    """.ci/run installs all that the tests need, but it cannot get the data sets."""
    is_excused = hasattr(report, "wasxfail") or NO_SHARED in str(report.longrepr)
    if IN_CI and report.skipped and not is_excused:
        report.outcome = "failed"
        report.longrepr = f"skipped in CI: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return fail_a_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return fail_a_skip_in_ci((yield))
