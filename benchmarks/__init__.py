"""The grader beside five other tools, and against its own targets. Run it with ``python -m benchmarks``."""
