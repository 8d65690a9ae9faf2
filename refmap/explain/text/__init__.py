"""The views as lines for a terminal."""
