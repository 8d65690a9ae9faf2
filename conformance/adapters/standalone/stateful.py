"""Makes a sequence of calls on a stateful adapter: see docs/state.md.

An input may hold `calls`, each with the instance that it is `on` and a `method`. An update names
its `images` by id: the input's own or, if it `is_other`, those of the input's `other` data. A merge
names its `source`. The last call is `compute`, whose result is the reply. An input with no calls
is given in one batch.
"""

from __future__ import annotations

import copy
from contextlib import suppress
from typing import Any

from .views import CaseViews

METHODS = ("update", "compute", "reset", "merge")


def methods_of(adapter: object) -> list[str]:
    """None, unless it is a class with `update` and `compute`."""
    if not isinstance(adapter, type):
        return []
    found = [name for name in METHODS if callable(getattr(adapter, name, None))]
    return found if found[:2] == ["update", "compute"] else []


def driven(adapter: Any, case: CaseViews) -> object:
    calls, other = case.pop("calls", None), case.pop("other", None)
    if calls is None:
        metric = adapter(batch_of(case, []))
        metric.update(case)
        return metric.compute()

    metrics = {}
    for call in calls[:-1]:
        name, method = call["on"], call["method"]
        if method == "new":
            metrics[name] = adapter(batch_of(case, []))
        elif method == "update":
            data = case.holding({**case, **other}) if call.get("is_other") else case
            metrics[name].update(batch_of(data, call.get("images", [])))
        elif method == "compute":
            with suppress(Exception):  # only its effect on the last answer is under test
                metrics[name].compute()
        elif method not in methods_of(adapter):
            raise NotImplementedError(f"it has no {method}")
        elif method == "merge":
            metrics[name].merge(metrics[call["source"]])
        else:
            metrics[name].reset()
    return metrics[calls[-1]["on"]].compute()


def batch_of(case: CaseViews, image_ids: list[int]) -> CaseViews:
    """A copy, so that what the adapter does to one batch cannot reach another."""
    truth, wanted = case["ground_truth"], set(image_ids)
    rows = {
        "images": [row for row in truth["images"] if row["id"] in wanted],
        "annotations": [row for row in truth["annotations"] if row["image_id"] in wanted],
    }
    detections = [row for row in case["detections"] if row["image_id"] in wanted]
    batch = {**case, "ground_truth": {**truth, **rows}, "detections": detections}
    return case.holding(copy.deepcopy(batch))
