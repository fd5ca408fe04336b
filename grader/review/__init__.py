"""The marking desk, which ``grader review`` serves on this machine."""
