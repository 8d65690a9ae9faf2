"""How much a detection and an object overlap, and which pairs are worth measuring."""
