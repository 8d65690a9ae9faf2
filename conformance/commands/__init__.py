"""The commands that judge an evaluator, one a module."""
