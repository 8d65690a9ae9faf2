"""The deviations themselves. A kind has one file or a few, each with one theme."""

from .averaging import averaging
from .candidates import candidates
from .cap import cap
from .coordinates import coordinates
from .denominators import denominators
from .filters import filters
from .flags import flags
from .geometry import geometry
from .ignore_rules import ignore_rules
from .integration import integration
from .matching import matching
from .overlap_ties import overlap_ties
from .quirks import quirks
from .ranking import ranking
from .recall_points import recall_points
from .reporting import reporting
from .score_ties import score_ties
from .scores import scores
from .shapes import shape_geometry, shape_ignore_rules
from .size_rules import size_rules
from .skipping import skipping
from .thresholds import thresholds
from .undefined import undefined

# Deviations are applied in this order, so that each wraps a step after others have replaced it.
KINDS = (
    geometry,
    coordinates,
    shape_geometry,
    thresholds,
    score_ties,
    ranking,
    filters,
    scores,
    overlap_ties,
    matching,
    candidates,
    ignore_rules,
    skipping,
    flags,
    size_rules,
    shape_ignore_rules,
    cap,
    integration,
    denominators,
    recall_points,
    averaging,
    undefined,
    quirks,
    reporting,
)
