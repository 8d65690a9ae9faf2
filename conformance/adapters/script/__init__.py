"""An existing script, run once a case. plan.py checks the options; run.py is the adapter."""
