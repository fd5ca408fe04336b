"""Benchmarks of ``grader similar``: ``python -m benchmarks.similarity.copies`` and ``.scale``."""
