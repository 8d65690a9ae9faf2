"""A certificate as text, JSON, JUnit XML or an HTML page."""
