"""Times LVIS, Open Images and DOTA from files to numbers, beside their peers.

    protocol_speed.py [SCALE] [--python EXE]

The peers run under that Python, and one that it lacks is listed as such. The run fails if a peer's
AP differs from refmap's.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import HERE, measure, refmap, table

# The arguments of evaluate, in a workload's folder, and the peers.
PROTOCOLS = {
    "lvis": ("{0}/gt.json {0}/dt.json", ("hotcoco", "ultrafast-pycocotools", "vernier")),
    "openimages": ("{0}/boxes.csv {0}/predictions.csv --image-labels {0}/labels.csv", ("effdet",)),
    "dota": ("{0}/labelTxt {0}/results", ("dotadevkit",)),
}


def timed(protocol, folder, scale):
    maker = [sys.executable, HERE / "protocol_workloads.py", protocol, folder, str(scale)]
    subprocess.run(maker, check=True)
    files = [word.format(folder) for word in PROTOCOLS[protocol][0].split()]
    return refmap("evaluate", *files, "--protocol", protocol, "--json")


def beside(peer, python, folder, own):
    probe = f"import importlib.util as u; exit(not u.find_spec({peer.replace('-', '_')!r}))"
    if subprocess.run([python, "-c", probe]).returncode:
        return f"{peer}: not installed"
    run = measure(python, HERE / "protocol_peers.py", peer, folder)
    if abs(float(run.output) - json.loads(own.output)["metrics"]["AP"]) > 1e-9:
        sys.exit(f"{peer} gives another AP: {run.output}")
    return f"{peer}: {run.seconds / own.seconds:.2f}×"


def rows(scratch, scale, python):
    for protocol, (_, peers) in PROTOCOLS.items():
        folder = scratch / protocol
        tenth, own = timed(protocol, scratch / "tenth", scale / 10), timed(protocol, folder, scale)
        yield (
            protocol,
            f"{own.seconds:.2f} s, {own.megabytes:.0f} MB",
            f"{own.seconds / tenth.seconds:.1f}×",
            ", ".join(beside(peer, python, folder, own) for peer in peers),
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scale", type=float, nargs="?", default=1)
    parser.add_argument("--python", default=sys.executable)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        header = "protocol", "refmap", "over a tenth of the data", "each peer's time over refmap's"
        table(
            "LVIS, Open Images and DOTA", header, rows(Path(scratch), options.scale, options.python)
        )
