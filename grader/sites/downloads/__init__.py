"""From a download to each student's files, whichever site it came from."""
