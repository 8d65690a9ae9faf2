"""Installed outside the checkout, refmap works and claims no one else's name."""

import shutil
import subprocess
import sys
import sysconfig
import venv

import pytest

EXAMPLE = ("ground_truth.json", "detections.json")
JOBS = [
    ("evaluate", ["--literal"], "AP50"),
    ("identify", ["--reported", "63.234"], "the official rules"),
    ("report", ["--html", "report.html"], "95 % intervals"),
]


def run(*words, cwd):
    done = subprocess.run(list(map(str, words)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_certifies_pycocotools(root, tmp_path, source):
    copy = tmp_path / "copy"
    litter = shutil.ignore_patterns("__pycache__")
    for name in ("refmap", "conformance", "fixtures"):
        shutil.copytree(root / name, copy / name, ignore=litter)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(root / name, copy)
    if source == "wheel":
        run(sys.executable, "-m", "build", "--outdir", tmp_path, cwd=copy)
        [target] = tmp_path.glob("*.whl")
    else:
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.com")
        for words in (("init",), ("add", "."), (*identity, "commit", "-m", "copy")):
            run("git", *words, cwd=copy)
        target = f"git+{copy.as_uri()}"

    environment = tmp_path / "environment"
    venv.create(environment, with_pip=True)
    run(environment / "bin/pip", "install", "--no-deps", target, cwd=tmp_path)
    shutil.rmtree(copy)
    [packages] = environment.glob("lib/*/site-packages")
    # The dependencies are borrowed. A path in a .pth file does not bring the editable install.
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))

    installed = {path.name for path in packages.iterdir()}
    assert {"refmap", "refmap_conformance", "refmap_fixtures"} <= installed
    assert not {"conformance", "fixtures", "tests"} & installed
    page = tmp_path / "certificate.html"
    output = run(environment / "bin/refmap", "certify", "pycocotools", "--html", page, cwd=tmp_path)
    assert "conforms" in output
    assert "conforms" in page.read_text(encoding="utf-8")

    # The README's other jobs, on the example as it is installed.
    files = [packages / "refmap_fixtures/example" / name for name in EXAMPLE]
    for job, options, words in JOBS:
        assert words in run(environment / "bin/refmap", job, *files, *options, cwd=tmp_path)
