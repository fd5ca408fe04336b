"""The invented classes that are graded. They are built anew, and alike, in every run."""
