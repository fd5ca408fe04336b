"""Searching for small edits that put failed checks right. ``search.py`` has the steps."""
