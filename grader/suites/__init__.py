"""pytest and unittest tests as checks."""

PYTEST_ENTRY = "grader.grading.pytest_child:serve"
"""Where a child must start to run them."""
