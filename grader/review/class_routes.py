"""The desk's pages and actions about many students: the queue, groups, reusable comments and markers."""

from collections import Counter
from itertools import islice

from flask import Blueprint, Response, request

from grader.assignment.cache import digest
from grader.gradebooks.loading import from_bytes
from grader.gradebooks.people import group_key
from grader.reports.class_figures import MistakeGroup, groups, rubric_lines
from grader.results.decisions import Decision
from grader.results.enrolment import enrol
from grader.results.filing import file_marks
from grader.results.marks import assign_marks, marks_sheet, read_marks
from grader.review import forms, shares
from grader.review.context import (
    VIEWS,
    current_view,
    done,
    has_share,
    in_view,
    link,
    page,
    the_desk,
    words_for,
)
from grader.review.desk import Outdated, Seat

routes = Blueprint("class", __name__)

_MOST_ROWS, _MOST_GROUPS = 200, 60


@routes.get("/")
def queue() -> str:
    with the_desk().reading():
        words = [group_key(word) for word in request.args.get("find", "").split()]
        view = "all" if words else current_view()
        seats = in_view(view)
        for word in words:
            seats = [seat for seat in seats if word in group_key(f"{seat.student.name} {seat.student.id}")]
        tabs = [
            (key, title, len(in_view(key)))
            for key, (title, _) in VIEWS.items()
            if key != "mine" or has_share()
        ]
        return page(
            "queue.html",
            seats=seats[:_MOST_ROWS],
            total=len(seats),
            tabs=tabs,
            view=view,
            find=request.args.get("find", ""),
        )


@routes.post("/undo")
def undo() -> Response:
    desk = the_desk()
    with desk.writing():
        log = desk.records.log
        last = log.last_action(desk.marker)
        if last is None or str(last.number) != request.form["action"]:
            raise Outdated("Not undone. You have done something else in another tab since.")
        log.add(desk.marker, "desk", undoes=last.number)
        students = {each.student for each in log.touched_by(last)}.intersection(desk.seats)
        go = link("student.show", slug=desk.seats[students.pop()].slug) if len(students) == 1 else None
        return done(f"Undone. {words_for(last)}.", go)


@routes.get("/groups")
def show_groups() -> str:
    desk = the_desk()
    with desk.reading():
        shown = list(islice(_groups().items(), _MOST_GROUPS))
        phrases = desk.records.log.phrases
        given = {
            key: Counter(
                phrases[d.subject] for seat in seats for d in seat.terms.decisions if d.subject in phrases
            )
            for key, (_, seats) in shown
        }
        rubrics = {desk.row(seats[0]).rubric for _, (_, seats) in shown}
        titles = {check: title for rubric in rubrics for check, _, title in rubric_lines(rubric)}
        return page("groups.html", groups=shown, given=given, titles=titles, members_stamp=_members_stamp)


@routes.post("/groups/<key>")
def comment_on_group(key: str) -> Response:
    desk = the_desk()
    with desk.writing():
        _, seats = _groups().get(key, (None, []))
        if _members_stamp(seats) != request.form["stamp"]:
            raise Outdated("Not saved. A batch or a marker has changed who is in this group. Look again.")
        phrase = forms.phrase(desk, request.form)
        use = [forms.use_of(phrase)]
        uses = [each for seat in seats if not forms.has_used(seat, phrase) for each in forms.about(seat, use)]
        if not uses:
            raise ValueError("They all have that comment already.")
        desk.records.log.add(desk.marker, "desk", [*[phrase] * (not phrase.number), *uses])
    return _saved()


@routes.get("/comments")
def show_phrases() -> str:
    desk = the_desk()
    with desk.reading():
        uses = Counter(each.subject for seat in desk.seats.values() for each in seat.terms.decisions)
        return page("phrases.html", phrases=desk.records.log.phrases.values(), uses=uses)


@routes.post("/comments")
def save_phrase() -> Response:
    desk, key = the_desk(), request.form.get("key")
    with desk.writing():
        old = desk.records.log.phrases.get(key or "")
        if key and (old is None or str(old.number) != request.form["stamp"]):
            raise Outdated("Not saved. Another marker has changed this comment meanwhile. Look again.")
        phrase = forms.phrase(desk, request.form, key)
        if phrase.number:
            raise ValueError("There is such a comment already.")
        desk.records.log.add(desk.marker, "desk", [phrase])
    return _saved()


@routes.get("/markers")
def show_markers() -> str:
    desk = the_desk()
    with desk.reading():
        seats = desk.seats.values()
        return page(
            "markers.html",
            shares=Counter(seat.marker for seat in seats),
            left=Counter(seat.marker for seat in seats if seat.is_open),
            sections=sorted(Counter(desk.records.run.sections.values()).items()),
            stamp=_shares_stamp(),
        )


@routes.post("/markers")
def share() -> Response:
    desk, lines = the_desk(), forms.text_of(request.form)
    with desk.writing():
        if request.form["stamp"] != _shares_stamp():
            raise Outdated("Not saved. Another marker has shared the class meanwhile. Look again.")
        # A member goes with their group.
        seats = {id: seat for id, seat in desk.seats.items() if not seat.graded.group}
        if request.form["by"] == "section":
            markers = shares.by_section(lines, list(seats), desk.records.run.sections)
        else:
            markers = shares.by_count(lines, [id for id, seat in seats.items() if seat.is_open])
        moved = [
            Decision(id, "share", subject=name)
            for id, name in markers.items()
            if desk.seats[id].marker != name
        ]
        desk.records.log.add(desk.marker, "desk", moved)
    return done(f"Saved. {len(moved):,} changed hands.")


@routes.get("/marks.csv")
def export_sheet() -> Response:
    desk, marker = the_desk(), request.args.get("marker")
    with desk.reading():
        students = [seat.graded for seat in desk.submissions() if marker in (None, seat.marker)]
        data = marks_sheet(desk.records, students, desk.marker)
    return Response(
        data, mimetype="text/csv", headers={"Content-Disposition": "attachment; filename=marks.csv"}
    )


@routes.post("/marks.csv")
def import_sheet() -> Response:
    desk, file = the_desk(), request.files["sheet"]
    saved = from_bytes(file.filename or "the sheet", file.read())
    with desk.writing():
        records = desk.records
        sheet = read_marks(saved, records.run.criteria)
        people = enrol([graded.student for graded in records.handed_in()], records.roster()).people
        marks, notices = assign_marks(sheet.rows, [each for each in people if each[1] in desk.seats])
        added = file_marks(
            records, {id: seat.graded for id, seat in desk.seats.items()}, marks, {}, desk.marker
        )
    said = f"Imported {added:,} new marks and comments; {len(marks) - added:,} were there already."
    return done("\n".join((said, *saved.notices, *sheet.notices, *notices)))


@routes.get("/log")
def show_log() -> str:
    desk = the_desk()
    with desk.reading():
        latest = islice(reversed(desk.records.log.actions.values()), _MOST_ROWS)
        return page("log.html", actions=[(action, words_for(action)) for action in latest])


def _groups() -> dict[str, tuple[MistakeGroup, list[Seat]]]:
    desk = the_desk()
    seats = desk.submissions()
    return {
        digest(group.fault.group): (group, [seats[at] for at in group.members])
        for group in groups([desk.row(seat) for seat in seats])
    }


def _members_stamp(seats: list[Seat]) -> str:
    return digest(f"{seat.student.id} {seat.graded.files} {seat.automatic.score}" for seat in seats)


def _shares_stamp() -> str:
    return digest(seat.marker for seat in the_desk().seats.values())


def _saved() -> Response:
    desk = the_desk()
    with desk.reading():
        last = desk.records.log.last_action(desk.marker)
        assert last
        over = sum((seat.result.score or 0) > seat.result.max_score for seat in desk.seats.values())
        return done(f"Saved. {words_for(last)}." + (f" Scores over the maximum: {over:,}." if over else ""))
