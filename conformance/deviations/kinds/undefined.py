"""Mistakes about values that do not exist."""

import math

from refmap.engine.protocol import Protocol

from ..record import Kind, Parameter
from ..steps.edits import reporting_all, reporting_classes
from ..steps.means import every_curve, filling

undefined = Kind("undefined")

NONE = "Return None where no object counts; translate the package's own mark in the adapter."
LEAVE_OUT = "Leave undefined values out before taking a mean."


def undefined_as(protocol: Protocol, mark: float) -> Protocol:
    return reporting_all(protocol, lambda value: mark if value is None else value)


@undefined(
    "The −1 that marks a class without objects enters the mean.", LEAVE_OUT, "S7", replaces="absent"
)
def minus_one_enters_mean(protocol: Protocol) -> Protocol:
    return filling(protocol, every_curve, -1.0)


@undefined(
    "The NaN of a class without objects enters the mean.", LEAVE_OUT, "S7", replaces="absent"
)
def nan_enters_mean(protocol: Protocol) -> Protocol:
    return filling(protocol, every_curve, math.nan)


@undefined("Classes without objects enter the mean as 1.", LEAVE_OUT, "S7", replaces="absent")
def one_enters_mean(protocol: Protocol) -> Protocol:
    return filling(protocol, every_curve, 1.0)


@undefined("An undefined value is reported as 0.", NONE, "S7", replaces="mark")
def undefined_as_zero(protocol: Protocol) -> Protocol:
    return undefined_as(protocol, 0.0)


@undefined("An undefined value is reported as 1.", NONE, "S7", replaces="mark")
def undefined_as_one(protocol: Protocol) -> Protocol:
    return undefined_as(protocol, 1.0)


@undefined("An undefined value is reported as −1.", NONE, "S7", replaces="mark")
def undefined_as_minus_one(protocol: Protocol) -> Protocol:
    return undefined_as(protocol, -1.0)


@undefined("An undefined value is reported as NaN.", NONE, "S7", replaces="mark")
def undefined_as_nan(protocol: Protocol) -> Protocol:
    return undefined_as(protocol, math.nan)


@undefined(
    "A class without objects is listed with an AP of {}, though the mean leaves it out.",
    NONE,
    "S7",
    replaces="mark",
    parameter=Parameter((0, -1, math.nan)),
)
def undefined_class_as_number(protocol: Protocol, mark: float) -> Protocol:
    return reporting_classes(protocol, lambda value: mark if value is None else value)
