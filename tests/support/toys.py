"""Evaluators to certify in tests: the reference, and the reference with one flaw."""

import math
import os
import time

from refmap_conformance.cases.case import reference_answer

MARKUP = '<script>document.title="run"</script><img src=x>]]>&amp;[bold]\x1b[31m\x00'


def right(case):
    answer = reference_answer(case)
    return {**answer.metrics, "classes": answer.classes}


def has_crowd(case):
    return any(row["iscrowd"] for row in case["ground_truth"]["annotations"])


def has_ties(case):
    return len({row["score"] for row in case["detections"]}) < len(case["detections"])


def except_on(condition, reply):
    """Right, but where the condition holds it raises the reply, returns it, or applies it."""

    def evaluate(case):
        if not condition(case):
            return right(case)
        if isinstance(reply, Exception):
            raise reply
        return reply(right(case)) if callable(reply) else reply

    return evaluate


def always(case):
    return True


def shifted(amount):
    return lambda answer: answer | {"AP": answer["AP"] and answer["AP"] - amount}


def counts_crowds(case):
    for row in case["ground_truth"]["annotations"]:
        row["iscrowd"] = 0
    return right(case)


def reverses_ties(case):
    case["detections"].reverse()
    return right(case)


def hangs(case):
    time.sleep(60)


def dies_on_crowds(case):
    return os._exit(3) if has_crowd(case) else right(case)


declines_crowds = except_on(has_crowd, NotImplementedError("no crowds"))
declines_all = except_on(always, NotImplementedError())
nan_on_crowds = except_on(has_crowd, {"AP": math.nan})
low_on_crowds = except_on(has_crowd, shifted(0.125))
lower_on_crowds = except_on(has_crowd, shifted(0.25))
markup_on_crowds = except_on(has_crowd, RuntimeError(MARKUP))


def raises(case):
    """In the evaluator, which is another file, and not in the adapter's own lines."""
    exec(compile("raise RuntimeError('broken')", "evaluator.py", "exec"), {})


def only_ap(case):
    return {"AP": right(case)["AP"]}
