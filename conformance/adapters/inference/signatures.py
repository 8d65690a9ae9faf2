"""What a signature shows: the role of each parameter, and whether it is an adapter's."""

from __future__ import annotations

import inspect
import re
from functools import lru_cache
from inspect import Parameter
from typing import Any

from ..standalone.stateful import methods_of
from .words import has_word, is_path, meaning, words_of

CLASS = "class(es)?|cls|labels?|categor(y|ies)|cats?"
DATA = "sample image frame record batch pair example entry item scene result dataset data"
# The first pattern that a parameter's words match gives its role.
ROLES = {
    "class count": rf"(n|num|nb|nr|number|number_of|no|total)_?(of_)?(fg_)?({CLASS})|({CLASS})_(num|count|number)|nc",
    "score threshold": r".*(score|conf|confidence|prob)_(thr.*|min|cut.*)|min_(score|conf.*)",
    "left alone": r".*(nms|rec|recall|area|size|scale)s?_(thr.*|r[a-z]*ng.*|points|levels)",
    "thresholds": r"(.*_)?(ious?|oks|overlap|jaccard|ov|ovr|match|matching)_?(thr?.*|t|levels?|min|range|list|cut.*|grid|values)|min_?(iou|oks|overlap|jaccard)s?|thr(s|es.*)?|ious?|iouv|overlaps?|taus?|cutoffs?",
    "caps": r"max_?(num_)?(det.*|people|boxes|per_im.*|pred.*|instances|results|poses)|(.*_)?(top_?[kn]|keep|caps?|limits?|budget)(_.*)?|(det.*|pred.*|boxes)_per_im.*",
    "sigmas": r".*sigmas?",
    "classes": r"(class|label|category|cat)_?(names|ids|list|map|to_.*|2.*|dict|index)|names|.*(2|to)_?(name|class|label)s?",
    "each class": r"(class|cls|label|category|cat)_?(name|id|idx|index)?|target_class",
    "image count": r"(n|num)_(images|imgs|frames|samples)",
    "image list": r"(image|img)_?(set|list).*|split_file|(image|img|file)_?(ids|names)",
    "IoU type": r"(iou|ann|eval)_?type",
    "folder": r"(cache|out|output|save|tmp|temp|work|log|plot)_?(dir|path|folder)",
    "options": r"(.*_)?(config|cfg|options|opts|params|settings)|args",
    "per class": r"class_metrics|classwise|(return_)?per_class",
}


def role_of(parameter: Parameter) -> str | None:
    """By its name. A name that says nothing, with a default of 0.5, is that of an IoU threshold."""
    default = parameter.default
    first = default[0] if isinstance(default, (list, tuple)) and default else default
    is_half = isinstance(first, float) and first == 0.5 and not any(meaning(parameter.name))
    return role_named(parameter.name) or ("thresholds" if is_half else None)


@lru_cache(maxsize=None)  # noqa: UP033 (Python 3.8)
def role_named(name: str) -> str | None:
    name = "_".join(words_of(name))
    return next((role for role, words in ROLES.items() if re.fullmatch(words, name)), None)


def parameters_of(function: Any) -> list[inspect.Parameter]:
    """Those that have a name of their own."""
    try:
        found = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    return [each for each in found if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]


def is_adapter(target: Any) -> bool:
    """Whether it surely takes a case. Most that take one argument do."""
    parameters = parameters_of(target)
    names = [each.name for each in required(parameters) or parameters[:2]]
    if inspect.isclass(target):
        updates = parameters_of(getattr(target, "update", None))[1:]
        takes_one = len(required(parameters)) == len(updates) == 1 and bool(methods_of(target))
        return "case" in names or (
            takes_one and not role_of(parameters[0]) and not any(meaning(names[0]))
        )
    if not inspect.isroutine(inspect.unwrap(target)) or "case" in names[:1]:
        return True
    if len(names) > 1:
        return may_be_adapter(target) and not all(meaning(name).side for name in names)
    return not any(is_path(name) or has_word(name, DATA) for name in names)


def may_be_adapter(target: Any) -> bool:
    return not inspect.isclass(target) and len(required(parameters_of(target))) <= 1


def required(parameters: list[Parameter]) -> list[Parameter]:
    return [each for each in parameters if each.default is each.empty]
