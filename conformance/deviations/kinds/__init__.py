"""The deviations themselves. A kind has one file or a few, each with one theme."""

from ..families.bookkeeping import bookkeeping
from ..families.boxes import boxes
from ..families.conditions import conditions
from ..families.curves import curves
from ..families.exits import exits
from ..families.fields import fields
from ..families.images import images
from ..families.keypoints import keypoints
from ..families.lists import lists
from ..families.masks import masks
from ..families.means import means
from ..families.metrics import metrics
from ..families.operands import operands
from ..families.overlaps import overlaps
from ..families.records import records
from .averaging import averaging
from .candidates import candidates
from .cap import cap
from .denominators import denominators
from .federated import federated
from .filters import filters
from .flags import flags
from .geometry import geometry
from .groups import groups
from .ignore_rules import ignore_rules
from .integration import integration
from .limits import limits
from .matching import matching
from .oriented import oriented
from .overlap_ties import overlap_ties
from .quirks import quirks
from .ranking import ranking
from .recall_points import recall_points
from .reporting import reporting
from .score_ties import score_ties
from .scores import scores
from .shapes import shape_geometry, shape_ignore_rules
from .size_rules import size_rules
from .thresholds import thresholds
from .undefined import undefined

# Deviations are applied in this order, so that each wraps a step after others have replaced it.
KINDS = (
    geometry,
    overlaps,
    operands,
    boxes,
    shape_geometry,
    masks,
    keypoints,
    oriented,
    thresholds,
    score_ties,
    ranking,
    filters,
    scores,
    overlap_ties,
    federated,
    groups,
    matching,
    candidates,
    ignore_rules,
    images,
    records,
    flags,
    bookkeeping,
    size_rules,
    fields,
    shape_ignore_rules,
    conditions,
    cap,
    limits,
    exits,
    lists,
    integration,
    denominators,
    curves,
    recall_points,
    averaging,
    undefined,
    quirks,
    metrics,
    means,
    reporting,
)
