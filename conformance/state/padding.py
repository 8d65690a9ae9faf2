"""What a padded sampler's repeated image does. No protocol says, so it is only reported."""

from ..adapters.interface import Declined
from ..cases.case import Answer, CaseInput
from ..cases.edits import joined, numbered_after
from ..cases.values import values_of
from .calls import completed, merge, only_images, update, with_calls
from .own_answers import OwnAnswers
from .record import Effect, Padding
from .scenes import FIRST

IMAGES = list(FIRST[:3])  # for two workers, so the first is given again


def padding_of(own: OwnAnswers, data: CaseInput) -> Padding | None:
    padded = [*IMAGES, IMAGES[0]]
    calls = [update("a", padded[::2]), update("a", padded[1::2])]
    if "merge" in own.methods:
        calls[1:] = [update("b", padded[1::2]), merge("a", "b")]
    whole, parts = only_images(data, IMAGES), ("images", "annotations", "detections")
    copy = numbered_after(only_images(data, IMAGES[:1]), whole, parts[:2])
    once, reply = own.to(whole), own.to(with_calls(data, completed(calls)))
    if isinstance(reply, Declined) or not (isinstance(once, Answer) and once.metrics):
        return None
    metric, value = next(iter(values_of(once).items()))
    if not isinstance(reply, Answer):
        return Padding("refused", metric, value, None)
    twice = own.to(joined(whole, copy, parts))
    if own.agree(once, twice):  # its arithmetic cannot show the difference
        return None
    effect: Effect = "other"
    if own.agree(reply, once):
        effect = "counted-once"
    elif own.agree(reply, twice):
        effect = "counted-twice"
    return Padding(effect, metric, value, values_of(reply).get(metric))
