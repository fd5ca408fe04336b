"""``grader tournament``: a graded class's agents play each other, and are rated."""
