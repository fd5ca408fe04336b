import ast
import io
import zipfile

import pytest

from grader.batch.export import export_grades
from grader.batch.run import grade_batch
from grader.errors import UsageError
from tests.batch.classes import RIGHT, results, table
from tests.command import grader
from tests.sites import importers
from tests.sites.gradebooks.workbooks import ods, xlsx
from tests.sites.layouts import write_folder, write_zip

pytestmark = pytest.mark.usefixtures("no_worker_processes")

ONE_FILE = RIGHT["nim.py"] + "".join(
    line
    for name in ("gametree.py", "minimax.py")
    for line in RIGHT[name].splitlines(keepends=True)
    if not line.startswith(("from nim", "from gametree", "from __future__"))
)
RUBRIC = 'extends = "nim"\n[manual.style]\ntitle = "Tidy code"\npoints = 10\n'
WORKSHEET = """\
Identifier,Full name,Status,Grade,Maximum Grade,Grade can be changed,Last modified (submission),\
Last modified (grade),Feedback comments
Participant 11,Ada Quill,Submitted for grading,,100.00,Yes,"Tuesday, 6 October 2026, 1:05 PM",-,<p>See me</p>
Participant 12,Basil Fern,Draft (not submitted),,100.00,Yes,"Monday, 5 October 2026, 9:00 AM",-,Keep; this
Participant 13,Cleo Marzipan,"Submitted for grading - Extension granted until: Friday, 9 October 2026, \
5:00 PM",,100.00,Yes,"Thursday, 8 October 2026, 1:05 PM",-,
Participant 14,Dario Thimble,No submission,,100.00,Yes,-,-,
"""


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def batch(here, download, assignment="nim", files=None, **options):
    write_folder(here, files or {})
    source = write_zip(here / "download.zip", download)
    return grade_batch(assignment, source, here / "out", jobs=1, repairs=False, **options)


def export(to, **options):
    return export_grades("out", to, "grades.csv", feedback="feedback.zip", **options)


def test_canvas_students_get_their_own_files_back_and_everybody_else_is_listed(here):
    download = {
        "quillada_4021_88301_a.pdf": "%PDF-",
        "quillada_4021_88302_linked.py": ONE_FILE,
        "team_1_LATE_4022_88303_lab.zip": write_zip(io.BytesIO(), RIGHT).getvalue(),
        "marzipancleo_4023_link.html": "<a>",
        "thimbledario_4024_88304_a.pdf": "%PDF-",
        "nightjaredie_4025_88305_nim.py": "x = 1",
        "oddsockfenwick_4026_88306_a.pdf": "%PDF-",
    }
    files = {
        "lab.toml": RUBRIC,
        "marks.xlsx": xlsx({"S": [["id", "style", "comment"], [4021, 7.5, "Neat; très bien"], [4022, 9]]}),
        "overrides.ods": ods({"S": [["id", "score"], [4023, 50], [4024, 60], [4026, "EX"]]}),
    }
    batch(here, download, "lab.toml", files, marks="marks.xlsx", overrides="overrides.ods", late_penalty=10)
    (here / "download.zip").unlink()
    done = grader("export", "out", "--to", "canvas", "--out", "grades.csv", "--feedback", "feedback.zip")
    sent = importers.canvas("feedback.zip", {("4021", "88302"): "linked.py", ("4022", "88303"): "lab.zip"})
    assert sent.keys() == {"4021", "4022"}
    script = sent["4021"][1].decode()
    assert ast.dump(ast.parse(script)) == ast.dump(ast.parse(ONE_FILE))
    assert all(text in script for text in ("107.5 / 110", "Tidy code: 7.5 / 10", "Neat; très bien"))
    with zipfile.ZipFile(io.BytesIO(sent["4022"][1])) as archive:
        assert {name: archive.read(name).decode() for name in RIGHT} == RIGHT
        assert b"98 / 110" in archive.read("feedback.txt")
    nobody = done.stdout.split("No feedback file (4)")[1]
    assert "Late Policies" in nobody.split("In Canvas")[1]
    for line in ("(4023): handed in text or a link", "(4024): Canvas would call it 'a.pdf'"):
        assert line in nobody
    assert "(4025): needs review" in nobody and "(4026): excused" in nobody
    assert "Re-Upload Submissions and upload feedback.zip" in nobody.split("In Canvas")[1]

    assert export("canvas", accept=["needs_review"]).feedback.delivered == 3
    (here / "book.csv").write_text("Student,ID,Section,Lab (1)\nAda Quill,4021,A,N/A\nBasil Fern,4022,A,\n")
    summary = export("canvas", template="book.csv")
    assert importers.canvas("feedback.zip", {("4022", "88303"): "lab.zip"}).keys() == {"4022"}
    assert any("(4021): is N/A" in line for line in summary.feedback.undelivered)


def test_files_that_canvas_returned_are_handed_in_again_without_their_feedback(here):
    faulty = ONE_FILE.replace("-minimax", "minimax")
    lab = write_zip(io.BytesIO(), {"nim.py": faulty, "feedback.txt": "A fun lab"}).getvalue()

    def graded_and_returned(script, archive):
        batch(here, {"quillada_4021_1_nim.py": script, "fernbasil_4022_2_lab.zip": archive})
        export("canvas")
        sent = importers.canvas("feedback.zip", {("4021", "1"): "nim.py", ("4022", "2"): "lab.zip"})
        return sent["4021"][1], sent["4022"][1]

    script, archive = graded_and_returned(faulty, lab)
    assert b"Fix this first" in script
    script, archive = graded_and_returned(script.replace(faulty.encode(), ONE_FILE.encode()), archive)
    feedback, code = script.decode().split("=\n\n", 1)
    assert code == ONE_FILE
    assert "100 / 100" in feedback and "Took the earlier feedback out of 'nim.py'" in feedback
    with zipfile.ZipFile(io.BytesIO(archive)) as files:
        assert sorted(files.namelist()) == ["feedback (2).txt", "feedback.html", "feedback.txt", "nim.py"]
        assert files.read("feedback.txt") == b"A fun lab"


@pytest.mark.parametrize("end", ["", "_"])
def test_moodle_gets_pages_and_a_short_text_unless_a_teacher_has_commented(here, end):
    names = {11: "Ada Quill", 12: "Basil Fern"}
    download = {f"{name}_{n}_assignsubmission_file{end}/a.pdf": "%PDF-" for n, name in names.items()}
    files = {"sheet.csv": WORKSHEET, "o.csv": "id,score,reason\n11,80,<b>Read</b> by hand\n14,70,By email\n"}
    batch(here, download, files=files, roster="sheet.csv", overrides="o.csv")
    export("moodle", template="sheet.csv")
    with zipfile.ZipFile("feedback.zip") as archive:
        assert archive.namelist()[0] == f"Ada Quill_11_assignsubmission_file{end}/feedback.html"
    sent = importers.moodle("feedback.zip", before_4_1=bool(end))
    assert sent.keys() == {"11", "14"}
    assert sent["11"] == ("feedback.html", (here / "out/feedback/Ada-Quill-11.html").read_bytes())
    assert "Feedback comments" not in table(here / "grades.csv")[0]

    def upload(worksheet, **options):
        (here / "sheet.csv").write_text(worksheet)
        summary = export("moodle", template="sheet.csv", **options)
        return summary, {row["Full name"]: row.get("Feedback comments") for row in table(here / "grades.csv")}

    # Basil gets no score, so his comment is not uploaded.
    _, comments = upload(WORKSHEET.replace("<p>See me</p>", ""))
    assert comments.keys() == {"Ada Quill", "Dario Thimble"}
    assert (
        "&lt;b&gt;Read&lt;/b&gt; by hand" in comments["Ada Quill"] and "70 / 100" in comments["Dario Thimble"]
    )

    earlier = (
        '"7 October 2026, 9:00 AM",[Feedback from the grader]nim: 5[End of the feedback from the grader]'
    )
    assert upload(WORKSHEET.replace("-,<p>See me</p>", earlier))[1] == comments
    summary, comments = upload(WORKSHEET.replace("-,<p>See me</p>", f"{earlier} See me"))
    assert (comments["Ada Quill"], summary.feedback.commented) == (None, 0)
    assert "old score of Ada Quill (11)" in summary.notices[0]
    # A comment that is only a recording looks blank, but has a time.
    assert upload(WORKSHEET.replace("-,<p>See me</p>", '"7 October 2026, 9:00 AM",'))[1]["Ada Quill"] is None


@pytest.mark.parametrize(
    ("ada", "roster", "ids"),
    [
        ("quillada_4021_1_a.pdf", "id,name\n4021,Ada Quill\n4022,Basil Fern\n", [("4021", ""), ("4022", "")]),
        ("quillada_4021_1_a.pdf", "id,name\n71,Ada Quill\n72,Basil Fern\n", [("4021", ""), ("", "72")]),
        (
            "aquill/a.pdf",
            "Student,ID,SIS User ID,SIS Login ID\nAda Quill,4021,71,aquill\nBasil Fern,4022,72,bfern\n",
            [("4021", ""), ("4022", "")],
        ),
    ],
    ids=["Canvas's ids", "the registry's", "Canvas's gradebook"],
)
def test_without_a_template_each_id_is_under_its_own_heading(here, ada, roster, ids):
    files = {"r.csv": roster, "o.csv": "name,score\nAda Quill,80\nBasil Fern,0\n"}
    batch(here, {ada: "%PDF-"}, files=files, roster="r.csv", overrides="o.csv")
    done = grader("export", "out", "--to", "canvas", "--out", "grades.csv")
    assert {(row["ID"], row["SIS User ID"]) for row in table(here / "grades.csv")} == set(ids)
    assert "Zeros to check (1)\n  Basil Fern" in done.stdout and "upload grades.csv" in done.stdout


def test_a_moodle_team_gets_one_file_under_its_own_number(here):
    sheet = (
        "Identifier,Full name,Group,Grade,Maximum Grade,Last modified (grade)\n"
        "Participant 11,Ada Quill,Owls,,100,-\nParticipant 12,Basil Fern,Owls,,100,-\n"
        "Participant 13,Cleo Marzipan,Larks,,100,-\n"
    )
    files = {"sheet.csv": sheet, "o.csv": "name,score\nOwls,80\nCleo Marzipan,70\n"}
    batch(
        here,
        {"Owls_13_assignsubmission_file/a.pdf": "%PDF-"},
        "nim",
        files,
        roster="sheet.csv",
        overrides="o.csv",
    )
    summary = export("moodle", template="sheet.csv")
    [(number, (_, page))] = importers.moodle("feedback.zip").items()
    assert (number, b"Basil Fern" in page, summary.written) == ("13", True, 3)
    [line] = summary.feedback.undelivered
    assert line.startswith("Cleo Marzipan") and "number of their team" in line


def test_moodles_worksheet_gives_times_drafts_and_extensions(here):
    names = {11: "Ada Quill", 12: "Basil Fern", 13: "Cleo Marzipan"}
    download = {f"{name}_{n}_assignsubmission_file/nim.py": ONE_FILE for n, name in names.items()}
    policy = {"due": "2026-10-05", "late_penalty_per_day": 10}

    def standings():
        return [(each["score"], each["status"]) for each in results(here / "out").values()]

    batch(here, download, files={"sheet.csv": WORKSHEET}, roster="sheet.csv", **policy)
    assert standings() == [(90, "graded"), (100, "needs_review"), (100, "graded")]
    assert "draft" in results(here / "out")["12"]["notes"][0]
    summary = export_grades("out", "moodle", "grades.csv", template="sheet.csv", accept=["needs_review"])
    assert summary.notices == ("Wrote a score for work that Moodle lists as a draft: Basil Fern (12).",)

    download["Ada Quill_11_assignsubmission_file/nim.py"] += "# handed in again\n"
    for _ in range(2):
        batch(here, download, **policy)
        assert standings()[0] == (90, "needs_review")
    newer = WORKSHEET.replace("Tuesday, 6", "Wednesday, 7")
    batch(here, download, files={"sheet.csv": newer}, roster="sheet.csv", **policy)
    assert standings()[0] == (80, "graded")


def test_brightspace_folders_begin_with_both_numbers(here):
    download = {
        "7301-2204 - aquill - Ada Quill - Oct 5, 2026 105 PM/a.pdf": "%PDF-",
        "7302-2204 - bfern - Basil Fern - Oct 5, 2026 105 PM/a.pdf": "%PDF-",
    }
    files = {"o.csv": "username,score\naquill,80\ncleo,70\n", "r.csv": "username\naquill\nbfern\ncleo\n"}
    batch(here, download, files=files, overrides="o.csv", roster="r.csv")
    summary = export("brightspace")
    page = (here / "out/feedback/Ada-Quill-7301.html").read_bytes()
    assert importers.brightspace("feedback.zip") == {"7301-2204": page}
    cleo, basil = summary.feedback.undelivered
    assert "cleo: has no submission" in cleo and "not gradable" in basil


def test_blackboard_gets_text_after_the_grade(here):
    download = {f"Nim_{who}_attempt_2026-10-05-13-05-09_a.pdf": "%PDF-" for who in ("aquill", "bfern")}
    files = {
        "o.csv": "id,score,reason\naquill,80,Well done\n",
        "book.csv": '"Username","Nim [Total Pts: 1,000] |7","Essay |8"\n"aquill","",""\n"bfern","",""\n',
    }
    batch(here, download, files=files, overrides="o.csv")
    summary = export("blackboard", template="book.csv", column="Nim")
    ada, basil = table(here / "grades.csv")
    assert list(ada)[2:6] == ["Grading Notes", "Notes Format", "Feedback to Learner", "Feedback Format"]
    assert ada["Nim [Total Pts: 1,000] |7"] == "800" and "Well done" in ada["Feedback to Learner"]
    assert (basil["Feedback to Learner"], summary.feedback.commented) == ("", 1)
    with zipfile.ZipFile("feedback.zip") as archive:
        assert archive.namelist() == ["aquill.html"]

    for name, message in (
        ("download.zip", "would replace an input"),
        ("grades.csv", "both name"),
        ("out", "a folder"),
    ):
        with pytest.raises(UsageError, match=message):
            export_grades("out", "blackboard", "grades.csv", feedback=name)


@pytest.mark.parametrize(
    ("name", "data", "flags"),
    [
        ("r.csv", "id,name\nada,Łukasz Źdźbło\n".encode("cp1250"), {"encoding": "cp1250"}),
        ("r.xlsx", xlsx({"S": [["id", "name"], ["ada", "Łukasz Źdźbło"]]}), {}),
    ],
    ids=["code page", "workbook"],
)
def test_a_kept_roster_reads_the_same_without_its_file_or_flag(here, name, data, flags):
    download = {"ada/a.pdf": "%PDF-", "basil/a.pdf": "%PDF-"}
    batch(here, download, files={name: data}, roster=name, **flags)
    (here / name).unlink()
    batch(here, download)
    assert results(here / "out")["ada"]["student"]["name"] == "Łukasz Źdźbło"
