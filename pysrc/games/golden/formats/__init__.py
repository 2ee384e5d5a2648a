"""Readers and writers of history files, and of a class's bids as text, chat or form."""
