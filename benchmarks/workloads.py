"""The options of one run of the benchmark, and its workloads, each made when it is first needed."""

import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from measure import HERE

BOXES = ("coco", "dense", "many-classes")
SHAPES = ("segm", "keypoints")
EXAMPLE = [
    HERE.parent / "fixtures/example" / f"{each}.json" for each in ("ground_truth", "detections")
]


class Bench(NamedTuple):
    folder: Path
    seed: int
    scale: float
    is_full: bool
    limit: float  # seconds, for a peer

    def files(self, name, scale=1):
        """The ground truth and the detections of "tiny", or of one of the BOXES or SHAPES."""
        if name == "tiny":
            return EXAMPLE
        scale *= self.scale
        maker = ["shape_workloads.py"] if name in SHAPES else ["make_workload.py", "--shape", name]
        made = self.folder / f"{'shapes' if name in SHAPES else name}-{scale:g}-{self.seed}"
        if not made.exists():
            unfinished = made.with_name(f"{made.name}-unfinished")
            words = [HERE / maker[0], unfinished, *maker[1:], "--scale", scale, "--seed", self.seed]
            subprocess.run(
                [sys.executable, *map(str, words)], check=True, stdout=subprocess.DEVNULL
            )
            unfinished.rename(made)
        folder = made / name if name in SHAPES else made
        return [folder / "gt.json", folder / "dt.json"]
