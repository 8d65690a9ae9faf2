"""From a number to a claim: tables, intervals, and where the points went.

building.py evaluates each model once, and fills in the records of record.py:

    rankings.py, resampling.py, intervals.py   the paired bootstrap
    errors.py, confusion.py                    TIDE's six kinds of error, and the confusion matrix
    curves.py                                  precision-recall and F1

tables.py and sentences.py put the records in words; writers.py, page.py and figures.py show them.
"""
