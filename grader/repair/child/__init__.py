"""The side that runs in a child: one that suggests edits, and one that tries them on loaded work."""
