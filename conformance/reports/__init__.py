"""What the commands found, as text, JSON, JUnit XML or an HTML page."""
