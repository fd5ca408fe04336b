"""Small edits of Python source. This stage parses code, so only a confined child gives it a student's."""
