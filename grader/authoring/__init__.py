"""For instructors: starting an assignment, and proving its rubric."""
