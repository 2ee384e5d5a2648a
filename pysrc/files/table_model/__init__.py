"""Models that take a table as it is: what they store, how they read rows, and their export.

`schema.py` and all that it imports are part of an exported script, as in `tables/`.
"""
