"""Which line of a Python evaluator is wrong, and how to mend it. finding.py holds the steps.

An *edit* is a small change to their source. A *goal* is a set of cases, with the answers that a
right edit would give. Edits run in the evaluator's own process: see adapters/standalone/editing.py.
"""
