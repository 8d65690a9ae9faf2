"""globox's CSV report: the mean over its rows, one a class, of the columns for AP and AR 100."""

from __future__ import annotations

import csv
from typing import Any

import numpy as np

from ..standalone.views import CaseViews
from .globox import evaluator_of
from .offers import unless_nan

COLUMNS = {"AP": "AP 50:95", "AR100": "AR 100"}


def evaluate(case: CaseViews) -> dict[str, Any]:
    report = case.new_folder() / "report.csv"
    evaluator_of(case).save_csv(report)
    rows = list(csv.DictReader(report.read_text().splitlines()))
    return {
        name: unless_nan(np.nanmean([float(row[column]) for row in rows]))
        for name, column in COLUMNS.items()
    }
