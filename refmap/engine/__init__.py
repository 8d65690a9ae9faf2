"""The definition's numbers, computed fast. evaluation.py is the place to start reading."""
