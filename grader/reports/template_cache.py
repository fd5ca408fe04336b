"""Compiled templates, kept beside Python's own bytecode. Where that cannot be written, nothing is kept."""

import sys
from contextlib import suppress
from pathlib import Path

import jinja2
from jinja2.bccache import Bucket


class TemplateCache(jinja2.FileSystemBytecodeCache):
    def __init__(self, settings: Path) -> None:
        """``settings`` is the module that configures Jinja. Its options are compiled into each template."""
        super().__init__(str(settings.parent / "__pycache__"), f"%s.{sys.implementation.cache_tag}.jinja")
        self._settings = settings.read_text(encoding="utf-8")

    def get_source_checksum(self, source: str) -> str:
        return super().get_source_checksum(jinja2.__version__ + self._settings + source)

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(Exception):  # a damaged file can raise anything, and is then written anew
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        if not sys.dont_write_bytecode:
            with suppress(OSError):
                super().dump_bytecode(bucket)
