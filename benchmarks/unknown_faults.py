"""Diagnose faults that the catalogue does not hold, and show what is claimed about each.

    python benchmarks/unknown_faults.py [NAME ...]

Any cause that is named is a wrong one. The exit status is 1 if one is confirmed, or if a fault
does not deviate.
"""

import sys
import time
from pathlib import Path

from refmap_conformance import certify

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests" / "support"))

from uncatalogued import FAULTS


def main(names):
    missed = confirmed = named = 0
    print("| Fault | Protocol | Verdict | Unexplained | Causes named | The rest needs | Seconds |")
    print("|---|---|---|---|---|---|---|")
    for name in names:
        evaluator, protocol = FAULTS[name]
        start = time.process_time()
        certificate = certify(evaluator.evaluate, protocol)
        seconds = time.process_time() - start
        diagnosis = certificate.diagnosis
        causes = diagnosis.causes if diagnosis else []
        remainder = diagnosis and diagnosis.remainder
        missed += certificate.verdict != "deviates"
        confirmed += any(cause.status == "confirmed" for cause in causes)
        named += bool(causes)
        cells = [
            name,
            protocol,
            certificate.verdict,
            str(diagnosis.unexplained if diagnosis else ""),
            ", ".join(f"{cause.name} ({cause.status})" for cause in causes),
            "; ".join(remainder.needs) if remainder else "",
            f"{seconds:.0f}",
        ]
        print("|", " | ".join(cells), "|", flush=True)
    print(
        f"\nOf {len(names)} faults, {missed} did not deviate, {confirmed} had a wrong cause "
        f"confirmed, and {named} had one named at all. Seconds are processor time."
    )
    return 1 if missed or confirmed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or list(FAULTS)))
