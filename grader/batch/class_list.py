"""Who is in the class, and what the roster, the overrides and the marks sheets say of them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

from grader.batch.input_files import InputFiles
from grader.batch.moodle_worksheet import with_worksheet
from grader.batch.repositories import with_handles
from grader.batch.worklist import StudentTask
from grader.model.plan import LatePolicy, Plan
from grader.results import lateness
from grader.results.decision_log import DecisionLog
from grader.results.decisions import Decision
from grader.results.enrolment import enrol
from grader.results.folder_layout import feedback_pages
from grader.results.marks import assign_marks, read_marks
from grader.results.members import as_individuals, group_members
from grader.results.new_ids import find_new_ids
from grader.results.overrides import assign_overrides, read_overrides
from grader.results.records import ClassRecords
from grader.results.run_record import Absentee, GroupMember, RunRecord
from grader.sites.downloads.student_uploads import Download
from grader.sites.gradebooks.roster import read_roster


@dataclass(frozen=True)
class ClassList:
    tasks: list[StudentTask]
    absentees: tuple[Absentee, ...]
    early_pages: Mapping[str, str]
    members: tuple[GroupMember, ...]
    new_ids: Mapping[str, str]
    sections: Mapping[str, str]
    overrides: list[Decision]
    marks: list[Decision]
    notices: list[str]


def read_class_list(
    plan: Plan, download: Download, files: InputFiles, last: ClassRecords | None
) -> ClassList:
    """Raises UsageError for a faulty file, or a policy that lacks something. Nothing has changed by then."""
    rosters = [file.saved for file in files["roster"]]
    roster = [person for file in rosters for person in read_roster(file)]
    download, extensions = with_worksheet(with_handles(download, roster, plan.outline), rosters, plan.late)
    students = [handin.student for handin in download.handins]
    enrolment = enrol(students, roster)
    members = group_members([*enrolment.students, *enrolment.missing])
    override_sheets = [
        read_overrides(file.saved, plan.total_points, file.is_new) for file in files["overrides"]
    ]
    mark_sheets = [read_marks(file.saved, plan.manual, place=file.place) for file in files["marks"]]
    groups = [student for student in enrolment.students if student.members]
    group_of = {member.student.id: member.group for member in members}
    people = as_individuals(enrolment, members)
    new_ids = find_new_ids(last, enrolment.students, people, group_of.keys()) if last else {}
    filed, from_desk = _earlier_decisions(last.log, new_ids) if last else ([], [])
    override_rows = [row for each in override_sheets for row in each.rows]
    overrides, unapplied = assign_overrides(override_rows, people, groups, filed, group_of)
    extended = {each.student for each in overrides if each.is_extension}
    overrides += (each for each in extensions if each.student not in extended)
    marks, unmarked = assign_marks([row for each in mark_sheets for row in each.rows], enrolment.people)

    _require_zone(plan.late, download, [*overrides, *from_desk], group_of)
    # Named from the download, so that adding a roster renames no file.
    pages = feedback_pages([*students, *enrolment.missing]) | feedback_pages(students)
    early_pages = _early_pages(last.run, new_ids, pages) if last else {}
    pages |= early_pages
    tasks = [
        StudentTask(handin, student, pages[student.id])
        for handin, student in zip(download.handins, enrolment.students, strict=True)
    ]
    notices = [
        *(notice for each in files.values() for file in each for notice in file.saved.notices),
        *(notice for sheet in (*override_sheets, *mark_sheets) for notice in sheet.notices),
        *unapplied,
        *unmarked,
        *lateness.policy_notices(plan.late, students),
        *download.notices,
        *enrolment.notices,
    ]
    absentees = tuple(Absentee(student, pages[student.id]) for student in enrolment.missing)
    return ClassList(
        tasks, absentees, early_pages, members, new_ids, enrolment.sections, overrides, marks, notices
    )


def _early_pages(last_run: RunRecord, new_ids: Mapping[str, str], pages: Mapping[str, str]) -> dict[str, str]:
    """An absentee whose work comes keeps their page, and with it their address at the desk."""
    had = {each.student.id: each.page for each in last_run.absentees} | dict(last_run.early_pages)
    taken = {page.casefold() for page in pages.values()}
    found = {new_ids.get(id, id): page for id, page in had.items() if page.casefold() not in taken}
    return {id: page for id, page in found.items() if id in pages}


def _earlier_decisions(log: DecisionLog, new_ids: Mapping[str, str]) -> tuple[list[Decision], list[Decision]]:
    """The rows of overrides files, and the desk's decisions that stand, under this run's ids."""
    filed, from_desk = [], []
    for each in log.decisions.values():
        if each.student in new_ids:
            each = replace(each, student=new_ids[each.student])
        if log.is_filed(each):
            filed.append(each)
        elif each.origin == "desk" and not log.ended_by(each):
            from_desk.append(each)
    return filed, from_desk


def _require_zone(
    policy: LatePolicy, download: Download, decisions: Sequence[Decision], group_of: Mapping[str, str]
) -> None:
    """For the time of each upload, against the due date and any extension."""
    extensions = defaultdict(list)
    for each in decisions:
        if each.kind == "due":
            extensions[group_of.get(each.student, each.student)].append(each.subject)
    for handin in download.handins:
        times = {handin.student.submitted, *(upload[0].student.submitted for upload in handin.uploads)}
        for submitted, due in product(times, (policy.due, *extensions[handin.student.id])):
            lateness.require_zone(submitted, due, policy)
