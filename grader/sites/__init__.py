"""The course sites. Each has a module here, which ``table.py`` lists.

What they share is in ``downloads/``, ``gradebooks/`` and ``feedback/``.
"""
