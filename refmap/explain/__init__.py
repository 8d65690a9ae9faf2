"""Every step behind a number, read from the run that made it.

explanation.py offers the views, and most modules beside it compute one. text/ and figures/ show
them, and sections.py gathers those that the command was asked for.
"""

from .explanation import Explanation
from .export import write_csv

__all__ = ["Explanation", "write_csv"]
