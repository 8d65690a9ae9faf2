"""Running an evaluator: in this process, in one of its own, or once a case."""

from .in_process import InProcess
from .interface import Declined, Evaluator, Failed, Identity, Reply
from .messages import decode, encode
from .opening import open_evaluator
from .replies import reply_of
from .spec import EvaluatorSpec, ScriptOptions

__all__ = [
    "Declined",
    "Evaluator",
    "EvaluatorSpec",
    "Failed",
    "Identity",
    "InProcess",
    "Reply",
    "ScriptOptions",
    "decode",
    "encode",
    "open_evaluator",
    "reply_of",
]
