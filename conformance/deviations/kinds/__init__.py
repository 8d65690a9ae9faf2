"""The deviations themselves. A kind has one file or a few, each with one theme."""
