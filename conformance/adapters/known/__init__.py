"""Adapters for public evaluators. Each calls its package as its docs show, and repairs nothing.

They run in the package's own environment, so they import only it, the standard library, each
other and `..standalone`, and keep to Python 3.8. They are imported as submodules, so a file may
have its package's name.
"""
