"""Families of deviations. Each is a small grammar: what is changed, how, and on which side.

Most members are rare. Diagnosis names one only if it gives the evaluator's numbers exactly.
"""
