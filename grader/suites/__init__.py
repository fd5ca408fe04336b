"""pytest and unittest tests as checks."""
