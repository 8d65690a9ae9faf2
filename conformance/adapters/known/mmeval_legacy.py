"""mmeval's VOCMeanAP with the option that its source recommends for VOC's own data."""

from __future__ import annotations

from typing import Any

from ..standalone.views import CaseViews
from . import mmeval


def evaluate(case: CaseViews) -> dict[str, Any]:
    return mmeval.evaluate_voc(case, use_legacy_coordinate=True)
