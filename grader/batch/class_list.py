"""Who is in the class, and what the roster, the overrides and the marks sheets say of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from grader.batch import lateness
from grader.batch.decisions import Decision
from grader.batch.enrolment import enrol
from grader.batch.folder_layout import feedback_pages
from grader.batch.marks import assign_marks, read_marks
from grader.batch.overrides import assign_overrides, read_overrides
from grader.batch.run_record import Absentee
from grader.batch.worklist import StudentTask
from grader.downloads.student_uploads import Download
from grader.gradebooks.roster import read_roster
from grader.gradebooks.spreadsheet import SavedFile
from grader.model.plan import Plan


@dataclass(frozen=True)
class ClassList:
    tasks: list[StudentTask]
    absentees: tuple[Absentee, ...]
    sections: Mapping[str, str]
    overrides: list[Decision]
    marks: list[Decision]
    notices: list[str]


def read_class_list(plan: Plan, download: Download, files: Mapping[str, Sequence[SavedFile]]) -> ClassList:
    """Raises UsageError for a faulty file. Nothing has been written by then."""
    students = [handin.student for handin in download.handins]
    enrolment = enrol(students, [person for file in files["roster"] for person in read_roster(file)])
    override_sheets = [read_overrides(file, plan.total_points) for file in files["overrides"]]
    mark_sheets = [read_marks(file, plan.manual) for file in files["marks"]]
    overrides, unapplied = assign_overrides(
        [r for each in override_sheets for r in each.rows], enrolment.people
    )
    marks, unmarked = assign_marks([row for each in mark_sheets for row in each.rows], enrolment.people)
    # Named from the download, so that adding a roster renames no file.
    pages = feedback_pages([*students, *enrolment.missing]) | feedback_pages(students)
    tasks = [
        StudentTask(handin, student, pages[student.id])
        for handin, student in zip(download.handins, enrolment.students, strict=True)
    ]
    notices = [
        *(notice for sheet in (*override_sheets, *mark_sheets) for notice in sheet.notices),
        *unapplied,
        *unmarked,
        *lateness.policy_notices(plan.late, students),
        *download.notices,
        *enrolment.notices,
    ]
    absentees = tuple(Absentee(student, pages[student.id]) for student in enrolment.missing)
    return ClassList(tasks, absentees, enrolment.sections, overrides, marks, notices)
