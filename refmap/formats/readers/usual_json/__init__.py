"""COCO files as tools write them, decoded by type and straight into columns.

Their records never all exist at once, and their pieces can be decoded side by side. Nothing is
refused here: a reader gives None for whatever is unusual or wrong, and coco.py then reads it.
"""

from .data_set import read_usual_data_set
from .in_memory import read_plain_data_set, read_plain_results
from .results import read_usual_results

__all__ = ["read_plain_data_set", "read_plain_results", "read_usual_data_set", "read_usual_results"]
