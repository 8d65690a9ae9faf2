"""What runs in the evaluator's environment: Python 3.8 or later, and its standard library alone."""
