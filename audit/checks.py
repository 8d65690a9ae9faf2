"""What must hold of the certificates. Each check yields a line for each fault."""

from collections.abc import Iterator

from findings import FINDINGS, Certificates, shown_as, subject_of
from subjects import AUTHORITIES, BEYOND, Subject

from refmap.protocols import PROTOCOLS
from refmap_conformance.certification.certificate import Certificate
from refmap_conformance.deviations import CATALOGUE, model_of
from refmap_conformance.deviations.profiles import OTHER_PROFILES, PROFILES
from refmap_conformance.deviations.record import Instance
from refmap_conformance.suite.hashes import suite_hash

LOOKALIKES = ("pycocotools", "faster-coco-eval", "hotcoco", "ultrafast-pycocotools", "vernier")

# Its notes in evaluators.md.jinja give the reason for each.
BEYOND_ANY_MODEL = {Subject("ultralytics", "dota", "obb"): 2}


def faults(certificates: Certificates) -> Iterator[str]:
    for name in LOOKALIKES:
        if (verdict := certificates[Subject(name, "coco")].verdict) != "conforms":
            yield f"{name} stands in for the authority, but its verdict is {verdict}"
    for subject in AUTHORITIES:
        if certificates[subject].verdict != "conforms" or certificates[subject].conventions:
            yield f"{subject.name} is an authority, but does not conform strictly"
    for subject, certificate in certificates.items():
        if certificate.suite.hash != suite_hash(
            certificate.scope.protocol, certificate.scope.iou_type
        ):
            yield f"{subject.name} was certified on another suite: run it again"
        if subject.is_main and certificate.stopped:
            yield f"{subject.name} ended early: {certificate.stopped}"
        count = certificate.diagnosis.unexplained
        if (subject.is_main or subject in BEYOND) and count > BEYOND_ANY_MODEL.get(subject, 0):
            yield f"{subject.name} has {count} unexplained failures"
    for finding in FINDINGS:
        subject = subject_of(finding)
        if finding["version"] != (version := certificates[subject].evaluator.version):
            yield f"a finding is of {subject.evaluator} {finding['version']}, not {version}"
        elif not shown_as(finding, certificates):
            yield f"{subject.name} does not show {finding['cause']}"
    for name, (protocol, labels) in PROFILES.items():
        subject = Subject(name, protocol, PROTOCOLS[protocol].own_iou_type)
        for difference in profile_differences(labels, certificates[subject]):
            yield f"the profile of {name} {difference}"
    for key, text in OTHER_PROFILES.items():
        for difference in profile_differences(tuple(text.split()), certificates[Subject(*key)]):
            yield f"the profile of {Subject(*key).name} {difference}"


def profile_differences(labels: tuple[str, ...], certificate: Certificate) -> Iterator[str]:
    """Where the diagnosis cannot choose between causes, a profile may have any one of them."""
    unmatched = set(model_of(*labels))
    for cause in certificate.diagnosis.every_cause:
        deviation = CATALOGUE.get(cause.name)
        if deviation and deviation.tier != "robustness" and cause.name != "percentages":
            named = Instance(deviation, cause.parameter)
            rivals = {each.partition(":")[0] for each in cause.alternatives}
            same = (each for each in unmatched if each == named or each.deviation.name in rivals)
            if found := next(same, None):
                unmatched.remove(found)
            else:
                yield f"lacks {named.label}"
    yield from sorted(f"has {each.label}, which was not diagnosed" for each in unmatched)
