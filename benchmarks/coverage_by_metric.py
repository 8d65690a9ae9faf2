"""How many catalogued deviations a required case catches when few metrics are reported."""

from refmap_conformance.cases.case import dataset_of, settings_of
from refmap_conformance.deviations import answer_under, applicable, deviated
from refmap_conformance.grading.differences import differences
from refmap_conformance.suite.scope import DEFAULT_TOLERANCE
from refmap_conformance.suite.worked import worked_cases


def wrong_metrics(deviation, cases):
    model = frozenset(deviation.instances()[:1])
    return {
        difference.metric
        for case, settings, dataset in cases
        for answer in [answer_under(deviated(settings, model), dataset)]
        for difference in differences(case, answer, DEFAULT_TOLERANCE)
    }


for protocol in ("coco", "voc2007", "voc2010"):
    required = [case for case in worked_cases(protocol) if case.tier == "required"]
    cases = [(case, settings_of(case.question), dataset_of(case.question)) for case in required]
    faults = [each for each in applicable(protocol) if each.tier == "required"]
    wrong = {each.name: wrong_metrics(each, cases) for each in faults}
    print(f"{protocol}: {sum(map(bool, wrong.values()))} of {len(faults)} with every metric")
    for metric in ("AP", "AP50") if protocol == "coco" else ("AP",):
        missed = [name for name, metrics in wrong.items() if metric not in metrics]
        print(f"  {len(faults) - len(missed)} with {metric} alone; not {', '.join(missed)}")
