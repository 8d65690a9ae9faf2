"""Running an evaluator."""
