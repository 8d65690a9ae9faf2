"""Builds the environments and the workload, and runs `refmap certify` as a user would."""

import json
import os
import shutil
import subprocess
import sys
import time
from functools import cache
from pathlib import Path

from subjects import BEYOND, Subject

from refmap_conformance.certification.certificate import Certificate
from refmap_conformance.documents import read_document

AUDIT = Path(__file__).resolve().parent
ROOT = AUDIT.parent
SCRATCH = ROOT / ".audit"
REFMAP = Path(sys.executable).with_name("refmap")
WORKLOAD, WORKLOAD_SCALE = SCRATCH / "workload", 0.04
TIMEOUT = 600  # seconds a case: the audit is of answers, not of speed
WITHOUT_DIFFICULT = {"object-detection-metrics"}  # it has no input for them
VARIABLES = os.environ | {
    # With these, NumPy's unstable sort would order ties differently from one CPU to the next.
    "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4 AVX512_ICL AVX512_SPR",
    "OMP_NUM_THREADS": "1",  # the arrays are too small to share out
}


@cache
def built_python(environment: str) -> Path:
    """An environment is built afresh whenever its pins have changed."""
    folder, pins = SCRATCH / environment, AUDIT / f"requirements-{environment}.txt"
    python, installed = folder / "bin" / "python", folder / pins.name
    if not (python.exists() and installed.exists() and installed.read_text() == pins.read_text()):
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        install = [python, "-m", "pip", "install", "--quiet", "--no-compile", "-r", pins]
        subprocess.run(install, check=True)
        shutil.copy(pins, installed)
    return python


def write_workload() -> None:
    maker = ROOT / "benchmarks" / "make_workload.py"
    subprocess.run([sys.executable, maker, WORKLOAD, "--scale", str(WORKLOAD_SCALE)], check=True)
    truth = json.loads((WORKLOAD / "gt.json").read_text())
    truth["annotations"] = [row for row in truth["annotations"] if not row["iscrowd"]]
    (WORKLOAD / "gt-without-crowds.json").write_text(json.dumps(truth))


def certify(subject: Subject, python: Path, *options: object) -> subprocess.CompletedProcess[str]:
    command = [REFMAP, "certify", subject.evaluator, "--protocol", subject.protocol]
    command += ["--iou-type", subject.iou_type, "--python", python, "--timeout", TIMEOUT, *options]
    command += ["--without", "over-10000-boxes"] * subject.is_slow
    started = time.monotonic()
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=VARIABLES)
    if done.returncode not in (0, 1) or "Traceback" in done.stderr:
        sys.exit(f"{subject.name} could not be certified:\n{done.stderr}")
    print(f"{subject.name}: {time.monotonic() - started:.0f} s", flush=True)
    return done


def certificate_path(subject: Subject) -> Path:
    return SCRATCH / "certificates" / f"{subject.name}.json"


def kept_certificate(subject: Subject) -> Certificate | None:
    path = certificate_path(subject)
    return read_document(path, Certificate, "a certificate") if path.exists() else None


def diagnose(subject: Subject, python: Path) -> None:
    path = certificate_path(subject)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    options: list[object] = ["--diagnose-all", "--certificate", path]
    if subject.iou_type == "bbox" and subject not in BEYOND:  # the workload is COCO's
        truth = "gt-without-crowds.json" if subject.evaluator in WITHOUT_DIFFICULT else "gt.json"
        options += ["--data", WORKLOAD / truth, WORKLOAD / "dt.json"]
    certify(subject, python, *options)


def holds_baseline(subject: Subject, python: Path, *, update: bool) -> bool:
    options = ["--no-diagnosis", "--baseline", AUDIT / "baselines" / f"{subject.name}.json"]
    done = certify(subject, python, *options, *["--update-baseline"] * update)
    if done.returncode:
        print(done.stdout)
    return not done.returncode
