"""Every step behind a number, read from the run that made it."""

from .explanation import Explanation
from .export import write_csv

__all__ = ["Explanation", "write_csv"]
