"""What a comparison leaves in the results folder: ``similar.csv``, and an archive that the desk reads.

The archive has its own copy of each listed student's code. So the marked lines stay right after a
resubmission, and an earlier term's folder need not be at hand.
"""

import io
import json
import zipfile
from contextlib import suppress
from dataclasses import dataclass, replace

from grader.batch.results_folder import ResultsFolder
from grader.cache import digest
from grader.errors import UsageError
from grader.model.codec import decode, encode
from grader.results import folder_layout
from grader.results.records import ClassRecords
from grader.results.scores import table_csv
from grader.similarity.pairs import Entrant, Ranking, SimilarPair
from grader.sites.gradebooks.spreadsheet import as_text

_INDEX = "index"


@dataclass(frozen=True)
class SavedRanking:
    ranking: Ranking
    """Its pairs are without their code and their parts."""
    work: str
    """The ``work_stamp`` of the class that was compared."""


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
        index = SavedRanking(replace(ranking, pairs=bare), work)
        archive.writestr(_INDEX, json.dumps(encode(index)))
        for pair in ranking.pairs:
            archive.writestr(pair_key(pair), json.dumps(encode(pair)))

    records.store.write(records.comparison_name, data.getvalue())
    folder = ResultsFolder(records)
    folder.write({folder_layout.SIMILAR: table})
    if folder.earlier:
        return [f"{folder_layout.SIMILAR} had been edited. The edited file is in {folder.earlier}."]
    return []


def read_ranking(records: ClassRecords) -> SavedRanking | None:
    """None until the class has been compared."""
    data = _read(records, _INDEX)
    return None if data is None else decode(SavedRanking, data)


def read_pair(records: ClassRecords, key: str) -> SimilarPair:
    if (data := _read(records, key)) is None:
        raise UsageError("the saved comparison has changed. Look at the list again.")
    return decode(SimilarPair, data)


def _read(records: ClassRecords, name: str) -> object:
    if data := records.store.read(records.comparison_name):
        with zipfile.ZipFile(io.BytesIO(data)) as archive, suppress(KeyError):
            return json.loads(archive.read(name))
    return None


def _bare(entrant: Entrant) -> Entrant:
    return Entrant(entrant.student, (), term=entrant.term)
