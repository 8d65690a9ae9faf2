"""Whole evaluators with typical mistakes, for the demo and for tests. Do not copy them.

Each aims at voc2010, and uses nothing of the reference. Besides its own mistakes, each leaves out
VOC's extra pixel and counts difficult objects.
"""
