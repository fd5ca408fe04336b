"""An automated grader for game-tree assignments."""

__version__ = "0.1.0"
