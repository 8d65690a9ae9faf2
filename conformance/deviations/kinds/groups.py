"""Mistakes about the groups of Open Images."""

from dataclasses import replace

import numpy as np

from refmap.dataset import Dataset, Flags
from refmap.engine import steps
from refmap.engine.ordering import SortKey
from refmap.engine.pairs import Pairs
from refmap.engine.protocol import Protocol
from refmap.protocols.open_images import is_group, single_objects_first
from refmap.protocols.voc import earlier_object, match_best_object

from ..record import Kind
from ..steps.edits import keeping_objects, measuring, preferring, selecting
from .ignore_rules import unflagged

groups = Kind("ignore-rules")

FIX = (
    "Count a group as one object. Give it the detections that take no single object and lie at "
    "least half inside it: the first is true, and the rest are ignored."
)
WHOLE = "group-recall group-outcome group-overlap group-order"


@groups("Groups count as single objects.", FIX, "O6", replaces=WHOLE)
def groups_as_single_objects(protocol: Protocol) -> Protocol:
    return selecting(protocol, unflagged)


@groups("Groups are dropped, so their detections are false.", FIX, "O6", replaces=WHOLE)
def groups_dropped(protocol: Protocol) -> Protocol:
    return keeping_objects(protocol, lambda dataset: ~is_group(dataset))


@groups(
    "Groups are ignored, with all their detections, as in the older V2 metric.",
    FIX,
    "O6",
    replaces="group-recall group-outcome",
)
def groups_ignored(protocol: Protocol) -> Protocol:
    return replace(protocol, ignored=lambda dataset, size: is_group(dataset))


@groups("Every detection in a group counts as true.", FIX, "O6", replaces="group-outcome")
def group_repeats_true(protocol: Protocol) -> Protocol:
    return replace(protocol, classify=steps.classify)


@groups("A group is used up by its first detection.", FIX, "O6", replaces="group-outcome repeats")
def groups_usable_once(protocol: Protocol) -> Protocol:
    return replace(protocol, reusable=lambda dataset: np.zeros(len(dataset.objects), dtype=bool))


@groups("Overlap with a group is plain IoU.", FIX, "O3", replaces="group-overlap")
def group_overlap_by_iou(protocol: Protocol) -> Protocol:
    return measuring(protocol, unflagged)


@groups(
    "A detection takes a group that it overlaps more than a single object.",
    FIX,
    "O6",
    replaces="group-order",
)
def groups_compete(protocol: Protocol) -> Protocol:
    return preferring(protocol, single_objects_first)


@groups(
    "Of single objects with equal overlaps the one listed last wins; of groups, the first.",
    "Of equal overlaps take the object listed first.",
    "O6",
    kind="matching",
    tier="convention",
    replaces="iou-tie",
)
def iou_tie_last_single_object(protocol: Protocol) -> Protocol:
    def later_unless_a_group(dataset: Dataset, pairs: Pairs, is_ignored: Flags) -> SortKey:
        return np.where(is_group(dataset)[pairs.object], pairs.object, -pairs.object)

    return preferring(protocol, earlier_object, later_unless_a_group)


@groups("A repeat on a single object cannot find a group.", FIX, "O6", replaces="matcher")
def repeats_find_no_group(protocol: Protocol) -> Protocol:
    return replace(protocol, match=match_best_object)
