"""Drives a stateful adapter: batches, computing twice, resetting, two instances, and merging.

A *state case* is an input with a sequence of calls. Its right answer is the evaluator's own on the
same images in one batch, so a mistake in the arithmetic is never taken for a fault in the state.
driving.py holds the steps, and sequences.py the calls. See docs/state.md.
"""
