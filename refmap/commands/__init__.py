"""The commands of the reference, one a module."""
