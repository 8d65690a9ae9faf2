"""Works out how to call an evaluator that has no adapter, and writes one. Start at `inferring.py`.

It runs in the evaluator's environment: Python 3.8 or later, and its standard library alone.
"""
