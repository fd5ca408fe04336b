"""The entry of a child whose system ignores a cap on memory, as macOS does. Only a child may import it."""

import resource

from tests.sandbox.entries import run_code

__all__ = ["run_code"]

set_limit = resource.setrlimit
resource.setrlimit = lambda kind, limits: None if kind == resource.RLIMIT_AS else set_limit(kind, limits)
