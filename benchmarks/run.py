"""Measures refmap beside its peers, in one run, and prints Markdown tables of ratios.

Every section runs by default, which takes about 12 minutes on two idle cores. Workloads come from
a fresh seed. The run fails if a COCO peer's numbers differ from refmap's.
"""

import argparse
import os
import random
import tempfile
import time
from pathlib import Path

import time_commands
import time_evaluating
from workloads import Bench

SECTIONS = {each.__name__: each for each in (*time_evaluating.SECTIONS, *time_commands.SECTIONS)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--scale", type=float, default=1, help="of the workloads, for a quick try")
    parser.add_argument(
        "--keep", type=Path, metavar="FOLDER", help="the workloads, for this --seed"
    )
    parser.add_argument("--limit", type=float, default=400, help="after which a peer is stopped")
    parser.add_argument(
        "--full",
        action="store_true",
        help="every slow peer on every workload, and ten times the full size: about an hour",
    )
    options = parser.parse_args()
    if unknown := set(options.sections) - SECTIONS.keys():
        parser.error(f"no such section: {', '.join(unknown)}")
    print(f"Seed {options.seed}.")
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        # Every package runs from bytecode, however it was installed.
        os.environ.update(PYTHONDONTWRITEBYTECODE="", PYTHONPYCACHEPREFIX=str(folder / "bytecode"))
        bench = Bench(folder, options.seed, options.scale, options.full, options.limit)
        for section in options.sections or SECTIONS:
            started = time.perf_counter()
            SECTIONS[section](bench)
            print(f"\n(`{section}` took {time.perf_counter() - started:.0f} s.)", flush=True)
