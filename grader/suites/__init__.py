"""pytest and unittest tests as checks."""

PYTEST_ENTRY = "grader.grading.pytest_child:serve"
"""Where a child must start to run them."""

DOCSTRING_SUFFIX = ".docstring.txt"
"""Follows a function's dotted name, in the name of the file that takes its doctests to a child."""
