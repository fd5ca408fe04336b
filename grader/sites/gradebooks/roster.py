"""The people in a sheet. A roster is any sheet that names them, so a gradebook serves as one."""

import re
from dataclasses import dataclass, replace

from grader.errors import UsageError
from grader.sites.gradebooks.people import Person
from grader.sites.gradebooks.spreadsheet import SavedFile, Sheet, SheetRow, read_sheet, tidy

_ID = (
    *("id", "identifier", "userid", "canvasid", "studentid", "sid", "sisuserid", "orgdefinedid"),
    *("idnumber", "studentnumber", "studentno", "uid"),
    *("rosteridentifier", "identifiant", "identificador", "identificativo"),
)
_USERNAME = ("username", "user", "login", "loginid", "sisloginid", "netid")
_GITHUB = ("githubusername", "githubhandle", "githublogin", "githubuser", "github")
_EMAIL = (
    *("email", "emailaddress", "mail", "studentemail"),
    *("emailadresse", "emailadres", "indirizzoemail", "adressedecourriel"),
    *("direccióndecorreo", "endereçodeemail"),
)
_NAME = (
    *("name", "fullname", "studentname", "student"),
    *("vollständigername", "nomcomplet", "nombrecompleto", "nomecompleto", "volledigenaam"),
    *("nome", "nombre", "nom", "naam"),
)
_FIRST = ("firstname", "givenname", "first", "vorname", "prénom", "voornaam")
_SECTION = ("section", "sections", "labsection", "tutorial", "recitation")
_LAST = (
    *("lastname", "surname", "familyname", "last"),
    *("nachname", "cognome", "apellidos", "sobrenome", "achternaam"),
)
GROUP_HEADINGS = ("group", "groupname", "team", "gruppe", "groupe", "grupo", "gruppo", "groep")
# Moodle's worksheet follows the user's language, in its headings and in the word before each number.
_PARTICIPANT = r"(?:Participante?|Partecipante|Teilnehmer(?:\W?in)?|Deelnemer) ?(?=\d+$)"

NAME_HEADINGS = frozenset((*_NAME, *_FIRST, *_LAST, *_EMAIL))
PERSON_HEADINGS = frozenset((*_ID, *_USERNAME, *_GITHUB, *NAME_HEADINGS))
TEST_STUDENT = "Student, Test"
"""Canvas makes this one up when a teacher uses the student view."""
WHO = "an id, username, email or name column"


@dataclass(frozen=True)
class PersonColumns:
    """Where a sheet says whom a row is about."""

    ids: tuple[int, ...]
    username: int | None
    email: int | None
    names: tuple[int, ...]
    group: int | None
    section: int | None = None
    canvas_id: int | None = None

    @classmethod
    def of(cls, sheet: Sheet) -> "PersonColumns":
        first, last, whole = sheet.column(*_FIRST), sheet.column(*_LAST), sheet.column(*_NAME)
        # Beside "Surname", a column called "Name" is the first name.
        parts = (whole if first is None else first, whole if last is None else last)
        names = tuple(dict.fromkeys(column for column in parts if column is not None))
        username, email, group = (sheet.column(*headings) for headings in (_USERNAME, _EMAIL, GROUP_HEADINGS))
        ids = tuple(sheet.columns(*_ID))
        has_nobody = not ids and not names and username is None and email is None
        if has_nobody and not (ids := tuple(sheet.columns(*_GITHUB))):
            raise UsageError(f"{sheet.name} needs {WHO}. It has: {', '.join(sheet.header)}.")
        # Only Canvas's gradebook has a column "SIS Login ID".
        canvas_id = sheet.column("id") if sheet.columns("sisloginid") else sheet.column("canvasid")
        return cls(ids, username, email, names, group, sheet.column(*_SECTION), canvas_id)

    def read(self, row: SheetRow) -> Person | None:
        """None for a row that is about nobody, such as Canvas's "Points Possible"."""
        ids = tuple(filter(None, (_identifier(row.text(column)) for column in self.ids)))
        name = tidy(" ".join(row.text(column) for column in self.names))
        username, email = _identifier(row.text(self.username)), row.text(self.email)
        if "points possible" in name.casefold() and not ids:
            return None
        if name and not self.ids:
            # In a column headed "student", people write ids as readily as names.
            ids = (name,)
        if not (ids or name or username or email):
            return None
        section, canvas_id = row.text(self.section), _identifier(row.text(self.canvas_id))
        return Person(name, ids, username, email, row.text(self.group), section=section, canvas_id=canvas_id)


def _identifier(text: str) -> str:
    """Without what platforms put before an id, and the tricks that make a spreadsheet keep leading zeros."""
    return re.sub(rf"""^(?:[#']|{_PARTICIPANT})|^="(.*)"$""", r"\1", text, flags=re.IGNORECASE)


def _with_handle(person: Person | None, row: SheetRow, column: int | None) -> Person | None:
    """In GitHub Classroom's roster, the identifier is whatever staff typed: an id, an address or a name.

    Its ``name`` is that of the GitHub profile, which may be a nickname or empty.
    """
    if column is None:
        return person
    handle = row.text(column).rstrip("/").rpartition("/")[2].removeprefix("@")
    if person is None:
        return Person(ids=(handle,), github=handle.casefold()) if handle else None
    identifier = next(iter(person.ids), "")
    if "@" in identifier:
        person = replace(person, email=person.email or identifier)
    elif re.fullmatch(r"\D+[ ,]\D+", identifier):
        person = replace(person, name=identifier)
    return replace(person, github=handle.casefold())


def read_roster_sheet(file: SavedFile) -> Sheet:
    return read_sheet(file, PERSON_HEADINGS.__contains__, WHO)


def read_roster(file: SavedFile) -> tuple[Person, ...]:
    sheet = read_roster_sheet(file)
    columns = PersonColumns.of(sheet)
    for row in sheet.rows:
        sheet.check_width(row)
    github = sheet.column(*_GITHUB)
    if github is None and sheet.columns("githubid"):
        github = columns.username
    listed = filter(None, (_with_handle(columns.read(row), row, github) for row in sheet.rows))
    people = tuple(dict.fromkeys(person for person in listed if person.name != TEST_STUDENT))
    if not people:
        raise UsageError(f"{file.name} lists no students.")
    return people
