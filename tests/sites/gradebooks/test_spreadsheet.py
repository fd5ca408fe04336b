import csv
import io
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.errors import UsageError
from grader.sites.gradebooks.loading import load
from grader.sites.gradebooks.people import Person
from grader.sites.gradebooks.roster import read_roster
from grader.sites.gradebooks.spreadsheet import CsvStyle, SavedFile, as_text, read_number, to_csv

CLEAN = "id,name,email\n0042,Zoë Quill,z@school.example\n7,Basil Fern,\n"
PEOPLE = (Person("Zoë Quill", ("0042",), email="z@school.example"), Person("Basil Fern", ("7",)))


def roster(content):
    return read_roster(SavedFile("roster.csv", content.encode() if isinstance(content, str) else content))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.encode("utf-16-le"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";").replace("\n", ";;\r\n"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("ë", "e\u0308"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Student list, autumn\n\n,,\n" + CLEAN.replace("\n", "\n,,\n"),
        "Name\n" + CLEAN,
        CLEAN + CLEAN,
        f"```\n{CLEAN}---,---\n```\n",
        CLEAN.replace("id,name,email", " Student ID ,FULL_NAME,E-Mail:"),
        CLEAN.replace("0042", '="0042"'),
        CLEAN.replace("0042", "'0042"),
        "Last Name,First Name,OrgDefinedId,Email\nQuill,Zoë,#0042,z@school.example\nFern,Basil,#7\n",
    ],
)
def test_a_roster_as_people_save_it(content):
    assert roster(content) == PEOPLE


@pytest.mark.parametrize(
    "content",
    [
        "Identifier,Full name,Group\nParticipant 5512,Ada Quill,B\n",
        "ID,Vollständiger Name,Gruppe\nTeilnehmer/in5512,Ada Quill,B\n",
        "Identifiant,Nom complet,Groupe\nParticipant5512,Ada Quill,B\n",
        "Identificativo,Nome,Gruppo\nPartecipante5512,Ada Quill,B\n",
        "ID,Cognome,Nome,Gruppo\n5512,Quill,Ada,B\n",
        "Identificador,Nombre completo,Grupo\nParticipante5512,Ada Quill,B\n",
    ],
)
def test_a_moodle_worksheet_is_a_roster_in_other_languages_too(content):
    assert roster(content) == (Person("Ada Quill", ("5512",), group="B"),)


def test_a_single_column_keeps_its_commas():
    assert [person.name for person in roster("Name\nQuill, Ada\n")] == ["Quill, Ada"]
    assert [person.name for person in roster('Name\n"Quill, Ada"\n')] == ["Quill, Ada"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "It is empty"),
        ("4021,Ada Quill\n", "no header row .* begins '4021,Ada Quill'"),
        ("id,name\n", "lists no students"),
        ("id,name\n1,Quill, Ada\n", "line 2: 3 cells under 2 headings"),
        ('id,name\n1,"Ada\n2,Basil\n', "line 2: a cell opens with"),
    ],
)
def test_a_faulty_roster_is_explained(content, message):
    with pytest.raises(UsageError, match=message):
        roster(content)


def test_the_canvas_test_student_is_on_no_roster():
    assert roster(CLEAN + '9,"Student, Test",\n') == PEOPLE


@pytest.mark.parametrize("saved_as", ["cp1250", "utf-8", "utf-8-sig", "utf-16"])
def test_a_named_code_page_is_used_for_a_file_that_is_not_unicode(tmp_path, saved_as):
    (tmp_path / "roster.csv").write_text("id,name\n7,Łukasz Źdźbło\n", saved_as)
    assert roster(load(tmp_path / "roster.csv", "cp1250").data) == (Person("Łukasz Źdźbło", ("7",)),)


@pytest.mark.parametrize(
    ("encoding", "message"),
    [("polish", "unknown encoding 'polish'"), ("hex", "unknown"), ("ascii", "line 2: this is not ascii")],
)
def test_a_wrong_encoding_is_explained(tmp_path, encoding, message):
    (tmp_path / "roster.csv").write_text("id,name\n7,Łukasz\n", "cp1250")
    with pytest.raises(UsageError, match=message):
        load(tmp_path / "roster.csv", encoding)


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("87,5", "87.5"),
        ("8.75E+01", "87.5"),
        ("87,125", "87.125"),
        ("1,000.50", "1000.5"),
        ("1.000,5", "1000.5"),
        ("\u22125", "-5"),
    ],
)
def test_numbers(text, number):
    assert read_number(text) == Decimal(number)


@pytest.mark.parametrize("text", ["1,250", "NaN", "1e9", "8/10", "", "8 5"])
def test_what_is_not_surely_a_number(text):
    with pytest.raises(ValueError, match=r"not a number|could be"):
        read_number(text)


@settings(derandomize=True, deadline=None)
@given(st.text(st.sampled_from('=+-@\t\r\n ",;a\x1b\uff1d')))
def test_any_text_stays_one_harmless_cell(text):
    [[_, cell]] = csv.reader(io.StringIO(to_csv([["x", as_text(text)]], CsvStyle()).decode()))
    assert not cell.lstrip().startswith(tuple("=+-@\uff1d"))
    assert cell.isprintable()


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["id", "name", ",", ";", "\t", "\n", "\r", '"', "\0", " ", "7", "é"])))
def test_any_file_is_read_or_explained(pieces):
    try:
        people = roster("".join(pieces))
    except UsageError as error:
        assert "roster.csv" in str(error)
    else:
        assert all(str(person) for person in people)
