"""Differences found beforehand without refmap, and whether the certificates show each.

A line of findings.jsonl is a minimal case on which a package and the authority disagree.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from subjects import Subject

from refmap_conformance.certification.certificate import Certificate

Finding = dict[str, Any]
Certificates = Mapping[Subject, Certificate]

FINDINGS: list[Finding] = [
    json.loads(line) for line in Path(__file__).with_name("findings.jsonl").read_text().splitlines()
]

# A finding's cause, and the names that a diagnosis may give it.
CAUSES = {
    "absent-class-as-zero": "classes-without-objects-as-zero falsely-detected-classes-as-zero",
    "ap-reported-as-ar": "ap-reported-as-ar",
    "area-from-box": "area-from-box",
    "cap-per-image": "cap-across-classes hidden-cap-for-each-image",
    "corner-rounding": "areas-from-corners",
    "crowd-as-object": "ignored-objects-counted crowd-flags-misaligned",
    "crowd-dropped": "ignored-objects-dropped",
    "decimal-iou-thresholds": "decimal-thresholds",
    "decimal-recall-grid": "decimal-recall-points",
    "difficult-counted": "ignored-objects-in-recall",
    "difficult-flags-misaligned": "difficult-flags-misaligned",
    "float32-geometry": "float32-corner-iou float32-boxes",
    "float32-iou-thresholds": "float32-thresholds",
    "float32-recall-grid": "torch-recall-points",
    "float32-scores": "float32-scores",
    "in-range-object-blocks-ignore": "free-object-blocks-ignored",
    "iou-epsilon": "epsilon-in-union",
    "iou-tie-first-object": "iou-tie-first-object",
    "iou-tie-last-object": "iou-tie-last-object",
    "iou-tie-prefers-non-difficult": "iou-tie-counted-object",
    "no-cap": "no-cap",
    "no-plus-one-pixel": "extra-pixel-left-out",
    "no-upper-area-limit": "no-upper-area-limit",
    "percent-scale": "percentages",
    "plus-one-pixel": "extra-pixel-added",
    "score-ties-by-image-order": "ties-by-image-id ties-by-listed-image ties-by-file-name",
    "strict-crowd-threshold": "strict-crowd-threshold",
    "strict-iou-threshold": "strict-threshold",
    "trapezoid-integration": "trapezoids-on-interpolated-curve",
    # Where absent classes count as 0, so does a mean over nothing else.
    "undefined-as-zero": (
        "undefined-as-zero classes-without-objects-as-zero falsely-detected-classes-as-zero"
    ),
    "unstable-score-sort": "ties-in-unknown-order",
    "zero-area-iou-one": "touching-empty-boxes-match",
    "zero-area-replaced": "zero-area-replaced",
}
# Here pycocotools is the odd one: the cause must be named for it, and not for the package.
ACCIDENTS = {
    "annotation-id-zero-matched": ("annotation-id-zero-missed", "robustness/annotation-id-zero"),
    "duplicate-annotation-ids-kept": (
        "duplicate-ids-overwrite",
        "robustness/repeated-annotation-id",
    ),
}
# refmap refuses such input, so a certificate lists the case that got a number all the same.
INVALID_INPUT = {
    "negative-area-detection-counted": "robustness/negative-detection-width",
    "unlisted-category-evaluated": "robustness/object-of-an-unlisted-class",
}
CRASHES = {"undefined-raises", "zero-area-raises"}

OTHER_ADAPTERS = {"save_csv": "globox-csv", "use_legacy_coordinate=True": "mmeval-legacy"}


def subject_of(finding: Finding) -> Subject:
    adapters = (name for call, name in OTHER_ADAPTERS.items() if call in finding["call"])
    return Subject(next(adapters, finding["evaluator"]), finding["protocol"])


def cause_names(certificate: Certificate) -> set[str]:
    """With the alternatives of a cause that is ambiguous."""
    return {
        name.partition(":")[0]
        for cause in certificate.diagnosis.every_cause
        for name in (cause.name, *cause.alternatives)
    }


def shown_as(finding: Finding, certificates: Certificates) -> str | None:
    """How its package's certificate shows the finding, in Markdown; None if it does not."""
    cause, certificate = finding["cause"], certificates[subject_of(finding)]
    if cause in ACCIDENTS:
        name, case = ACCIDENTS[cause]
        outcome = next(each.outcome for each in certificate.cases if each.case == case)
        # The package's other deviations may move the number, but it must give one.
        numbers = [each.case for each in certificate.robustness if isinstance(each.actual, float)]
        is_clear = (outcome == "passed" or case in numbers) and name not in cause_names(certificate)
        is_named = name in cause_names(certificates[Subject("pycocotools", "coco")])
        return f"`{name}`, for pycocotools and not for it" if is_clear and is_named else None
    if cause in INVALID_INPUT:
        case = INVALID_INPUT[cause]
        is_listed = any(each.case == case for each in certificate.robustness)
        return f"a number for `{case}`" if is_listed else None
    if cause in CRASHES:
        error = finding["actual"].removeprefix("raises ")
        is_listed = any(each.message.startswith(error) for each in certificate.diagnosis.crashes)
        return f"a crash, `{error}`" if is_listed else None
    named = (name for name in CAUSES[cause].split() if name in cause_names(certificate))
    return next((f"`{name}`" for name in named), None)
