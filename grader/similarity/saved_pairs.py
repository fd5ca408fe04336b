"""What a comparison leaves in the results folder: ``similar.csv``, and an archive that the desk reads.

The archive has its own copy of each listed student's code. So the marked lines stay right after a
resubmission, and an earlier term's folder need not be at hand.
"""

import io
import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from grader.assignment.cache import digest
from grader.batch import folder_layout
from grader.batch.records import ClassRecords
from grader.batch.results_folder import ResultsFolder
from grader.batch.safe_writes import replace_files, writing_to
from grader.batch.scores import table_csv
from grader.batch.store import UNREADABLE
from grader.errors import UsageError
from grader.gradebooks.spreadsheet import as_text
from grader.model.codec import decode, encode
from grader.similarity.pairs import Entrant, Ranking, SimilarPair

_INDEX = "index"


@dataclass(frozen=True)
class SavedRanking:
    ranking: Ranking
    """Its pairs are without their code and their parts."""
    work: str
    """The ``work_stamp`` of the class that was compared."""
    checksum: int
    """Of the table as it was written."""


def work_stamp(records: ClassRecords) -> str:
    return digest(sorted(f"{each.student.id} {records.work_in_force(each)}" for each in records.handed_in()))


def pair_key(pair: SimilarPair) -> str:
    """Names a pair in an address. Unlike its rank, it means the same two after another comparison."""
    return digest((pair.a.id, pair.b.id))


def save_ranking(records: ClassRecords, ranking: Ranking, work: str) -> list[str]:
    """Gives the notices. A table with somebody's own notes in it is kept."""
    rows = (
        (as_text(pair.a.id), as_text(pair.b.id), f"{pair.similarity:.2f}", as_text(" ".join(pair.evidence)))
        for pair in ranking.pairs
    )
    table = table_csv([("id_a", "id_b", "similarity", "evidence"), *rows])
    bare = tuple(replace(pair, a=_bare(pair.a), b=_bare(pair.b), parts=()) for pair in ranking.pairs)
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        index = SavedRanking(replace(ranking, pairs=bare), work, zlib.crc32(table))
        archive.writestr(_INDEX, json.dumps(encode(index)))
        for pair in ranking.pairs:
            archive.writestr(pair_key(pair), json.dumps(encode(pair)))

    path, folder = records.out / folder_layout.SIMILAR, ResultsFolder(records, None)
    with writing_to(records.out):
        if path.is_file() and zlib.crc32(path.read_bytes()) not in (index.checksum, _last_checksum(records)):
            folder.set_aside(folder_layout.SIMILAR)
        replace_files(
            {path: table, records.home / folder_layout.PAIRS: data.getvalue()},
            records.out / folder_layout.OWN,
        )
    return [f"{path.name} had been edited. The edited file is in {folder.earlier}."] if folder.earlier else []


def read_ranking(records: ClassRecords) -> SavedRanking | None:
    """None until the class has been compared."""
    if not (records.home / folder_layout.PAIRS).exists():
        return None
    with _archive(records) as archive:
        return decode(SavedRanking, json.loads(archive.read(_INDEX)))


def read_pair(records: ClassRecords, key: str) -> SimilarPair:
    with _archive(records) as archive:
        return decode(SimilarPair, json.loads(archive.read(key)))


@contextmanager
def _archive(records: ClassRecords) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(records.home / folder_layout.PAIRS) as archive:
            yield archive
    except UNREADABLE:
        raise UsageError("the saved comparison cannot be read. Run 'grader similar' again.") from None


def _last_checksum(records: ClassRecords) -> int | None:
    with suppress(UsageError):
        if saved := read_ranking(records):
            return saved.checksum
    return None


def _bare(entrant: Entrant) -> Entrant:
    return Entrant(entrant.student, (), term=entrant.term)
