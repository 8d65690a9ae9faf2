"""The cases that an evaluator is judged on."""
