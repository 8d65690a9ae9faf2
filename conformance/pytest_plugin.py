"""A pytest plugin that gives one test a case."""
