"""Joins the core to games, suites and repairs: from a rubric to its plan, and from a submission to its result."""
