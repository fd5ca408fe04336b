"""The ways of comparing an answer with the right one. Each is one subclass of ``Comparison``."""
