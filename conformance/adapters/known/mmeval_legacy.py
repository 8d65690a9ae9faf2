"""mmeval's VOCMeanAP with the option that its source recommends for VOC's own data."""

from __future__ import annotations

from ..standalone.views import CaseViews
from .mmeval import Voc


class Metric(Voc):
    def __init__(self, case: CaseViews) -> None:
        super().__init__(case, use_legacy_coordinate=True)
