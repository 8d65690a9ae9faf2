"""Which of two equal overlaps wins: the conventions of matching."""

from refmap.engine.protocol import Protocol
from refmap.protocols.coco import counted_first, later_object
from refmap.protocols.voc import earlier_object

from ..record import Kind
from ..steps.edits import preferring

overlap_ties = Kind("matching")

TIE = {
    "C7": "Of equal overlaps take the object listed last.",
    "V5": "Of equal overlaps take the object listed first.",
}


@overlap_ties(
    "Of equal overlaps the object listed first wins.",
    TIE,
    "C7",
    tier="convention",
    replaces="iou-tie",
)
def iou_tie_first_object(protocol: Protocol) -> Protocol:
    return preferring(protocol, later_object, earlier_object)


@overlap_ties(
    "Of equal overlaps the object listed last wins.",
    TIE,
    "V5",
    tier="convention",
    replaces="iou-tie",
)
def iou_tie_last_object(protocol: Protocol) -> Protocol:
    return preferring(protocol, earlier_object, later_object)


@overlap_ties(
    "Of equal overlaps an object that is not difficult wins.",
    TIE,
    "V5",
    tier="convention",
    replaces="iou-tie",
)
def iou_tie_counted_object(protocol: Protocol) -> Protocol:
    return preferring(protocol, earlier_object, counted_first, earlier_object)
