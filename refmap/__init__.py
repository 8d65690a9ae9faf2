"""A literal reference for VOC2007, VOC2010+ and COCO average precision."""

from .api import evaluate
from .errors import InputError
from .result import Result
from .version import VERSION as __version__

__all__ = ["InputError", "Result", "__version__", "evaluate"]
