import pytest

from grader.sites.gradebooks.spreadsheet import SavedFile, read_sheet
from grader.sites.moodle_status import WorksheetStatus, comment_columns, locked_rows, statuses

ENGLISH = """\
Identifier,Full name,Status,Grade,Maximum Grade,Grade can be changed,Last modified (submission),\
Last modified (grade),Feedback comments
Participant 1,Ada Quill,"Submitted for grading - Extension granted until: Friday, 9 October 2026, 5:00 PM",,\
10.00,Yes,"Tuesday, 6 October 2026, 1:05 PM",-,a;b;c;d;e;f;g;h;i;j;k|l|m|n|o|p|q|r|s|t|u|v|w
Participant 2,Basil Fern,Draft (not submitted),,10.00,No,"Monday, 5 October 2026, 12:05 AM",-,
Participant 3,Draft Marzipan,No submission,,10.00,Yes,-,-,
"""
GERMAN = """\
ID,Vollständiger Name,Status,Bewertung,Bestwertung,Bewertung kann geändert werden,Zuletzt geändert (Abgabe),\
Texteingabe online,Zuletzt geändert (Bewertung),Feedback als Kommentar
Teilnehmer/in1,Ada Quill,"Zur Bewertung abgegeben - Abgabeende verlängert bis: Freitag, 9. Oktober 2026, \
17:00",,"10,00",Ja,"Dienstag, 6. Oktober 2026, 13:05",,-,
Teilnehmer/in2,Basil Fern,Entwurf (nicht abgegeben),,"10,00",Nein,"Montag, 5. Oktober 2026, 00:05",Hallo,-,
Teilnehmer/in3,Cleo Marzipan,Keine Abgabe,,"10,00",Ja,-,,-,
"""


def sheet_of(text):
    return read_sheet(SavedFile("worksheet", text.encode()), bool, "")


@pytest.mark.parametrize("text", [ENGLISH, GERMAN])
def test_times_drafts_locks_and_comments_are_found_in_any_known_language(text):
    sheet = sheet_of(text)
    found = statuses(sheet)
    assert [(each.submitted, each.is_draft, each.extension) for each in found.values()] == [
        ("2026-10-06T13:05:00", False, "2026-10-09T17:00:00"),
        ("2026-10-05T00:05:00", True, None),
        (None, False, None),
    ]
    assert (list(found), locked_rows(sheet)) == (["1", "2", "3"], [1])
    assert comment_columns(sheet) == [len(sheet.header) - 1]


def test_the_time_of_a_grade_is_neither_a_submissions_nor_a_comment():
    sheet = sheet_of(
        "ID,Name,Bewertung,Bestwertung,Änderbar,Zuletzt geändert (Bewertung)\n"
        'Teilnehmer/in1,Ada Quill,,10,Ja,"Montag, 5. Oktober 2026, 00:05"\n'
    )
    assert (statuses(sheet), comment_columns(sheet)) == ({"1": WorksheetStatus("", None, False, None)}, [])


def test_another_roster_is_no_worksheet():
    assert statuses(sheet_of("id,name,note\nS0042,Ada Quill,Draft (old)\n")) == {}


def test_a_status_is_found_in_a_column_that_was_moved():
    sheet = sheet_of("Identifier,Grade can be changed,Status\nParticipant 1,Yes,Draft (not submitted)\n")
    assert statuses(sheet)["1"].is_draft


@pytest.mark.parametrize("end", [" - ", " -  - ", " -  -  - "])
def test_an_extension_is_found_before_the_empty_pieces_of_a_newer_status(end):
    found = statuses(sheet_of(ENGLISH.replace("5:00 PM", f"5:00\u202fPM{end}")))
    assert found["1"].extension == "2026-10-09T17:00:00"


@pytest.mark.parametrize(
    ("dates", "due"),
    [
        (',"Freitag, 9. Oktober 2026, 17:00",', "2026-10-09T17:00:00"),
        (
            '"1. Okt. 2026, 09:00","9. Oktober 2026, 17:00","12. Oktober 2026, 17:00"',
            "2026-10-09T17:00:00",
        ),
        (',,"Montag, 12. Oktober 2026, 17:00"', None),
    ],
)
def test_the_due_date_is_the_middle_of_three_dates_in_any_language(dates, due):
    sheet = sheet_of(
        "ID,Name,Abteilung,Status,Abgabebeginn,Fällig,Letzte Abgabe,Bewertung,Bestwertung,Änderbar\n"
        f"Teilnehmer/in1,Ada Quill,,Zur Bewertung abgegeben - - ,{dates},,10,Ja\n"
    )
    assert (statuses(sheet)["1"].due, statuses(sheet)["1"].extension) == (due, None)


@pytest.mark.parametrize(
    "remark",
    ["Prolongation jusqu'au vendredi 9 octobre 2026, 17:00", "Until: Friday, October 9, 2026, 5:00 PM"],
)
def test_an_extension_is_found_whatever_words_lead_up_to_it(remark):
    sheet = sheet_of(f'Identifier,Status\nParticipant 1,"Submitted - {remark}"\n')
    assert statuses(sheet)["1"].extension == "2026-10-09T17:00:00"
