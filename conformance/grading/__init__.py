"""From an evaluator's replies to its differences, an outcome for each case, and a verdict."""
