"""Why an evaluator is wrong."""
