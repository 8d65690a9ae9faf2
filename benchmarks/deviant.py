"""An adapter for the reference under the deviations that the variable DEVIATIONS names."""

import os

from refmap_conformance.cases.case import dataset_of, settings_of
from refmap_conformance.deviations import answer_under, deviated, model_of


def evaluate(case):
    model = model_of(*os.environ["DEVIATIONS"].split())
    answer = answer_under(deviated(settings_of(case), model), dataset_of(case))
    return answer.metrics | ({"classes": answer.classes} if answer.classes else {})
