"""Joins the core to games, suites and repairs: from a rubric to a plan, and from work to a result."""
