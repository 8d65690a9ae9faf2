"""Why an evaluator is wrong. diagnosing.py holds the steps, and record.py what comes of them.

A *sighting* is a case with the evaluator's answer, and a *model* a set of deviations. The *bench*
runs the reference under models; the *inquiry* puts further questions to the evaluator.
"""
