"""How much one submission may hold. Each limit lies far above real use."""

from dataclasses import dataclass

from grader.errors import NotGradable

MB = 1 << 20

MAX_FILES = 2000
"""Files, not counting debris or the archives that hold them."""
MAX_BYTES = 100 * MB
"""Everything that is read, after unpacking."""
MAX_FILE_BYTES = 1 * MB
"""One file other than a notebook or an archive. A larger one is left out."""
MAX_NOTEBOOK_BYTES = 50 * MB
MAX_CELLS = 5000
MAX_JSON_VALUES = 5_000_000
"""In one notebook. Parsed, each takes far more memory than its few characters."""
MAX_CODE_BYTES = 3 * MB
"""All Python together, not counting what notebooks have saved besides their code."""
MAX_DATA_BYTES = 1 * MB
"""All files together that are kept for the student's code to open."""
MAX_ARCHIVE_DEPTH = 5
MAX_FOLDER_DEPTH = 30
MAX_ENTRIES = 100_000
"""Names that have to be looked at, debris and folders included."""
MAX_TAR_BYTES = 1024 * MB
"""A tar archive has no index, so even its debris must be decompressed to get past it."""


def too_much(what: str) -> NotGradable:
    return NotGradable(f"The submission is over the limit of {what}. Hand in only your own code.")


@dataclass
class SizeBudget:
    """What one submission has used so far. Spending past a limit raises NotGradable."""

    files: int = 0
    size: int = 0
    entries: int = 0
    tar_size: int = 0
    tar_reads: int = 0
    archives: int = 0
    archive_size: int = 0

    def spend_on_archives(self, *, count: int = 0, size: int = 0) -> None:
        """Archives have allowances of their own, so that packing work never takes it over a limit."""
        self.archives += count
        self.archive_size += size
        if self.archives > MAX_FILES:
            raise too_much(f"{MAX_FILES:,} archives")
        if self.archive_size > MAX_BYTES:
            raise too_much(f"{MAX_BYTES // MB} MB of archives")

    def spend(
        self, *, files: int = 0, size: int = 0, entries: int = 0, tar_size: int = 0, tar_reads: int = 0
    ) -> None:
        self.files += files
        self.size += size
        self.entries += entries
        self.tar_size += tar_size
        self.tar_reads += tar_reads
        if self.files > MAX_FILES:
            raise too_much(f"{MAX_FILES:,} files")
        if self.size > MAX_BYTES:
            raise too_much(f"{MAX_BYTES // MB} MB, unpacked")
        # A tar entry takes up to four reads. Counting them stops a header that never ends.
        if self.entries > MAX_ENTRIES or self.tar_reads > 5 * MAX_ENTRIES:
            raise too_much(f"{MAX_ENTRIES:,} files and folders of any kind")
        if self.tar_size > MAX_TAR_BYTES:
            raise too_much(f"{MAX_TAR_BYTES // MB:,} MB in tar archives, unpacked")
