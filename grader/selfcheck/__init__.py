"""The students' ``check.pyz``: ``build`` writes it, and ``start`` is where it begins to run."""
