"""Cuts a failing question down to the few boxes that show the fault, and says what it needs."""
