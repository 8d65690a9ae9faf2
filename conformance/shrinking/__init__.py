"""Cuts a failing input down to the few boxes that show the fault, and says what it needs."""
