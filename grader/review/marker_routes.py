"""The desk's page of markers: their shares, and the sheets that they fill in elsewhere."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from flask import Blueprint, Response, request

from grader.cache import digest
from grader.intake.names import listed
from grader.results.decisions import Decision
from grader.results.enrolment import enrol
from grader.results.filing import file_marks
from grader.results.marks import assign_marks, marks_sheet, read_marks
from grader.review import forms
from grader.review.context import done, page, the_desk
from grader.review.desk import Change, Outdated, Seat
from grader.review.shares import NOBODY, reshare
from grader.sites.gradebooks.loading import from_bytes
from grader.sites.gradebooks.spreadsheet import tidy

routes = Blueprint("markers", __name__)

_NEW_ROWS = ("1", "2", "3")


@routes.get("/markers")
def show() -> str:
    desk = the_desk()
    with desk.reading():
        seats = _seats().values()
        return page(
            "markers.html",
            shares=Counter(seat.marker for seat in seats),
            left=Counter(seat.marker for seat in seats if seat.is_open),
            sections=_markers_by_section(),
            new_rows=_NEW_ROWS,
            field_for=_field_for,
            stamp=_stamp(),
        )


@routes.post("/markers")
def share_by_count() -> Response:
    """Only what was edited changes anything. The counts move by themselves as markers settle students."""
    with the_desk().writing():
        _require_same_shares()
        seats, renamed, counts = _seats(), {}, {}
        joining: list[str] = []
        old_names = sorted({seat.marker for seat in seats.values()} - {NOBODY})
        for old in old_names:
            row = _field_for(old)
            renamed[old] = name = _name(f"name-{row}")
            typed = forms.text_of(request.form, f"count-{row}")
            if name and typed != request.form[f"shown-{row}"]:
                counts[name] = _count(name, typed or "0")
        for row in _NEW_ROWS:
            name, typed = _name(f"name-{row}"), forms.text_of(request.form, f"count-{row}")
            if name.casefold() in (
                each.casefold() for each in (*renamed.values(), *counts, *joining) if each
            ):
                raise ValueError(f"{name} is in the table twice. Change their row.")
            if typed and not name:
                raise ValueError(f"The count {typed} has no marker's name beside it.")
            if typed:
                counts[name] = _count(name, typed)
            elif name:
                joining.append(name)
        markers = {id: renamed.get(seat.marker, NOBODY) for id, seat in seats.items()}
        markers |= reshare({id: markers[id] for id, seat in seats.items() if seat.is_open}, counts, joining)
        if empty := [name for name in joining if name not in markers.values()]:
            raise ValueError(f"No student is left for {listed(empty)}. Give them a count, or lower another.")
        return _hand_over(markers)


@routes.post("/markers/sections")
def share_by_section() -> Response:
    desk = the_desk()
    with desk.writing():
        _require_same_shares()
        typed = {}
        for section, markers in _markers_by_section().items():
            shown = next(iter(markers)) if len(markers) == 1 else NOBODY
            if (name := _name(f"section-{_field_for(section)}")) != shown:
                typed[section] = name
        sections = desk.records.run.sections
        return _hand_over({id: typed[sections[id]] for id in _seats() if sections.get(id) in typed})


@routes.get("/marks.csv")
def export_sheet() -> Response:
    desk, marker = the_desk(), request.args.get("marker")
    with desk.reading():
        students = [seat.graded for seat in desk.submissions() if marker in (None, seat.marker)]
        data = marks_sheet(desk.records, students, marker or "")
    return Response(
        data, mimetype="text/csv", headers={"Content-Disposition": "attachment; filename=marks.csv"}
    )


@routes.post("/marks.csv")
def import_sheet() -> Response:
    desk, file = the_desk(), request.files["sheet"]
    tab = forms.text_of(request.form, "tab") or None
    saved = from_bytes(file.filename or "the sheet", file.read(), sheet=tab)
    with desk.writing():
        records = desk.records
        author = desk.marker if "mine" in request.form else _name("who")
        sheet = read_marks(saved, records.run.criteria, author)
        if any(cell.source for row in sheet.rows for cell in row.decisions):
            raise ValueError(
                "The sheet does not say who filled it in. Give their name, or import it as yours."
            )
        people = enrol([graded.student for graded in records.handed_in()], records.roster()).people
        cells, unmatched = assign_marks(sheet.rows, [each for each in people if each[1] in desk.seats])
        everybody = {id: seat.graded for id, seat in desk.seats.items()}
        action, about_marks = file_marks(records, everybody, cells, {}, desk.marker)
    new = action.decisions if action else ()
    authors = f" from {listed(dict.fromkeys(each.who for each in new))}" if new else ""
    said = f"Imported {len(new):,} new marks and comments{authors}; {len(cells) - len(new):,} were known."
    return done("\n".join((said, *about_marks, *saved.notices, *sheet.notices, *unmatched)))


def _seats() -> dict[str, Seat]:
    """A member goes with their group."""
    return {id: seat for id, seat in the_desk().seats.items() if not seat.graded.group}


def _markers_by_section() -> dict[str, Counter[str]]:
    sections, found = the_desk().records.run.sections, defaultdict[str, Counter[str]](Counter)
    for id, seat in _seats().items():
        if id in sections:
            found[sections[id]][seat.marker] += 1
    return dict(sorted(found.items()))


def _hand_over(markers: Mapping[str, str]) -> Response:
    desk = the_desk()
    moved = [
        Decision(id, "share", subject=name) for id, name in markers.items() if desk.seats[id].marker != name
    ]
    desk.act(Change(moved))
    return done(f"Saved. {len(moved):,} changed hands.")


def _name(field: str) -> str:
    return tidy(forms.text_of(request.form, field))


def _count(name: str, typed: str) -> int:
    if not typed.isdecimal():
        raise ValueError(f"{typed!r}, beside {name}, is not a count of students.")
    return int(typed)


def _field_for(name: str) -> str:
    """What was typed stays with its row when the rows move."""
    return digest([name])


def _stamp() -> str:
    return digest(seat.marker for seat in the_desk().seats.values())


def _require_same_shares() -> None:
    if request.form["stamp"] != _stamp():
        raise Outdated("Not saved. The shares have changed meanwhile. Look again.")
