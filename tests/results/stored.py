"""A results folder with results that the test chooses, made without grading anything."""

from decimal import Decimal

from grader.batch.opening import take_folder
from grader.batch.publishing import write_class, write_students
from grader.batch.results_folder import ResultsFolder
from grader.model.plan import LatePolicy
from grader.model.result import Result, Status
from grader.results.database import pack
from grader.results.folder_layout import feedback_pages
from grader.results.ledger import GradedWork
from grader.results.records import ClassRecords
from grader.results.run_record import KeptFile, RunRecord
from grader.results.store import Store


def store_class(out, platform, results, roster=None):
    """``results`` are by student. Their work is not stored."""
    with take_folder(out) as database:
        store, pages = Store(database), feedback_pages(list(results))
        rosters = (KeptFile("roster.csv", store.keep_sheet(roster.encode())),) if roster else ()
        run = RunRecord(
            "nim",
            "Nim",
            ("nim",),
            platform,
            Result("nim", Status.NOT_GRADABLE, Decimal(0), Decimal(100)),
            LatePolicy(),
            kept={"roster": rosters, "overrides": ()},
            students=tuple(student.id for student in results),
        )
        folder = ResultsFolder(ClassRecords(out, database, "nim", run))
        folder.begin(run, {})
        handed_in = []
        for student, result in results.items():
            store.keep_result(student.id, "grading", "work", pack(result))
            handed_in.append(GradedWork(student, pages[student.id], result, grading="grading", work="work"))
        write_class(folder, write_students(folder, handed_in))
