"""Users' tables in and out.

`text_table.py` and all that it imports use only NumPy and the standard library, and import names
rather than modules, because an exported script contains their source (table_model/script.py).
"""
