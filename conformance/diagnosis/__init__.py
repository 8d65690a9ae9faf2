"""Why an evaluator is wrong. diagnosing.py holds the steps, and record.py what comes of them.

An *observation* is a case with the evaluator's answer, and a *model* a set of deviations. The
*predictor* runs the reference under models; the *prober* gives the evaluator further inputs.
"""
