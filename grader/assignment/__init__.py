"""An assignment's rubric, reference and skeleton, compiled into a plan or written out as a handout."""
