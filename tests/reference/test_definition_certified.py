"""The definition passes the whole suite strictly. So it vouches for the generated answers too."""

import by_definition
import pytest

from refmap_conformance import certify


@pytest.mark.parametrize(("protocol", "iou_type"), by_definition.DEFINED)
def test_it_conforms_strictly(protocol, iou_type):
    certificate = certify(
        by_definition.evaluate,
        protocol,
        iou_type=iou_type,
        strict=True,
        tolerance=1e-12,
        diagnose=False,
    )
    assert certificate.verdict == "conforms"
    assert not certificate.failures
