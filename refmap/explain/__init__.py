"""Every step behind a number."""
