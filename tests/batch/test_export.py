import re
import shutil
from decimal import Decimal

import pytest

from grader.batch.export import export_grades
from grader.errors import UsageError
from grader.model.result import Result, Status, Submitter
from tests.results.stored import store_class
from tests.sites.layouts import as_bytes

ADA, BASIL = Submitter("4021", "Ada Quill"), Submitter("4022", "Basil Fern")
CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Essay (7),Nim Lab (9042),Final Score
,,,,,,Manual Posting,
    Points Possible,,,,,10.00,20.00,(read only)
"Quill, Ada",4021,0071,aquill,A,9.50,,95
"Fern, Basil",4022,0072,bfern,A,,,
"Quill, Ada",4023,0073,aquill2,A,3.00,,
"""
MOODLE = """\ufeffIdentifier,Full name,Status,Grade,Maximum Grade,Grade can be changed,Last modified (grade)
Participant 4021,Ada Quill,Submitted,,10.00,Yes,-
Participant 4022,Basil Fern,Submitted,,10.00,No,-
"""
ONLY_ADA = MOODLE.partition("Participant 4022")[0]


@pytest.fixture
def export(tmp_path):
    def run(to, template, scores, downloaded_from=None, roster=None, **options):
        """``scores`` has each student's score, or their status and score."""
        results = {}
        for student, entry in scores.items():
            status, score = entry if isinstance(entry, tuple) else (Status.GRADED, entry)
            score = None if score is None else Decimal(score)
            results[student] = Result("nim", status, score, Decimal(100), notes=("Why.",))
        shutil.rmtree(tmp_path / "out", ignore_errors=True)
        store_class(tmp_path / "out", downloaded_from or to, results, roster)
        if template:
            options["template"] = tmp_path / "template.csv"
            options["template"].write_bytes(as_bytes(template))
        summary = export_grades(tmp_path / "out", to, tmp_path / options.pop("out", "upload.csv"), **options)
        return summary, (tmp_path / "upload.csv").read_bytes()

    return run


def test_canvas_changes_one_cell_and_accounts_for_everybody(export):
    scores = {ADA: "87.5", BASIL: (Status.NEEDS_REVIEW, 50), Submitter("9", "quillada"): 1}
    summary, data = export("canvas", CANVAS, scores)
    assert data.decode() == CANVAS.replace("9.50,,", "9.50,17.5,")
    assert (summary.column, summary.maximum, summary.written) == ("Nim Lab (9042)", 20, 1)
    assert summary.held == ("Fern, Basil (4022): needs review. Why.",)
    assert (summary.unmatched, summary.without_result) == (("quillada (9)",), ("Quill, Ada (4023)",))


@pytest.mark.parametrize(
    ("status", "score", "cell"),
    [(Status.NEEDS_REVIEW, 50, "10"), (Status.NOT_GRADABLE, 0, "0"), (Status.GRADER_ERROR, None, "")],
)
def test_a_flag_accepts_any_status_but_our_own_failure(export, status, score, cell):
    assert export("canvas", CANVAS, {BASIL: (status, score)})[1].decode() == CANVAS
    _, data = export("canvas", CANVAS, {BASIL: (status, score)}, accept=["needs_review", "not_gradable"])
    assert f"bfern,A,,{cell},\n" in data.decode()


def test_canvas_in_another_language(export):
    template = "Student;ID;Section;Nim (1)\n    Mögliche Punkte;;;20,00\nQuill, Ada;4021;A;\n"
    assert export("canvas", template, {ADA: "87.5"})[1].decode() == template.replace(";A;", ";A;17,5")


def test_grades_in_the_column_are_replaced_only_when_it_is_named(export, tmp_path):
    template = CANVAS.replace("9.50,,", "9.50,EX,").replace("bfern,A,,", "bfern,A,,4")
    template = template.replace("3.00,,", "3.00,7,")
    scores = {ADA: 100, BASIL: (Status.NOT_GRADABLE, 0), Submitter("4023", "quillada"): 100}
    with pytest.raises(UsageError, match=r'a grade for 2 of the students.* --column "Nim Lab \(9042\)"'):
        export("canvas", template, scores)
    assert not (tmp_path / "upload.csv").exists()
    summary, data = export("canvas", template, scores, column="Nim Lab (9042)")
    assert data.decode() == template.replace("3.00,7", "3.00,20")
    assert summary.closed == ("Quill, Ada (4021): is excused in the gradebook",)
    assert summary.held == ("Fern, Basil (4022) (keeps 4): not gradable. Why.",)
    assert summary.replaced == ("Quill, Ada (4023): 7 becomes 20",)


@pytest.mark.parametrize(
    ("to", "template", "column"),
    [
        ("canvas", "Student,ID,Section,Warm-up (1)\nAda Quill,4021,A,9\n", "Warm-up (1)"),
        ("moodle", ONLY_ADA.replace("Submitted,,", "Submitted,9,"), "Grade"),
        ("blackboard", "Username,Warm-up |1\n4021,9\n", "Warm-up |1"),
        ("brightspace", "OrgDefinedId,Name,Warm-up Points Grade\n7,Ada Quill,9\n", "Warm-up Points Grade"),
    ],
)
def test_the_only_column_is_not_guessed_if_it_holds_grades(export, to, template, column):
    with pytest.raises(UsageError, match=re.escape(f'--column "{column}"')):
        export(to, template, {ADA: 50})
    summary, _ = export(to, template, {ADA: 50}, column=column)
    assert (summary.column, len(summary.replaced)) == (column, 1)


@pytest.mark.parametrize(
    ("to", "template"),
    [
        ("canvas", CANVAS.replace("bfern,A,,", "bfern,A,,complete")),
        ("canvas", CANVAS.replace("bfern,A,,", "bfern,A,,B+")),
        ("blackboard", "Username,Nim [Total Pts: 20 Complete/Incomplete] |7\n4021,\n"),
        ("moodle", "Identifier,Full name,Nim,Scale\nParticipant 4021,Ada Quill,,Pass Fail\n"),
    ],
)
def test_points_never_go_into_a_column_that_is_graded_otherwise(export, to, template):
    with pytest.raises(UsageError, match="graded in points"):
        export(to, template, {ADA: 50}, column="Nim")


def test_an_id_that_fits_two_rows_is_written_to_neither(export):
    template = CANVAS.replace("0072", "4021")
    summary, data = export(
        "canvas", template, {Submitter("4021", "4021"): 50, Submitter("4023", "4023"): 5}, "plain"
    )
    assert data.decode() == template.replace("3.00,,", "3.00,1,")
    assert summary.unmatched == ("4021 could be Quill, Ada (4021) or Fern, Basil (4022)",)
    # A name settles it, and so does a download from the same site.
    _, data = export("canvas", template, {Submitter("4021", "Basil Fern"): 50}, "gradescope")
    assert "bfern,A,,10," in data.decode()
    assert "aquill,A,9.50,10," in export("canvas", template, {Submitter("4021", "x"): 50})[1].decode()


def test_choosing_the_column_and_the_scale(export):
    two = CANVAS.replace("Essay", "Nim Quiz")
    with pytest.raises(UsageError, match=r"several columns .* 'Nim Quiz \(7\)', 'Nim Lab \(9042\)'"):
        export("canvas", two, {BASIL: 50})
    assert "bfern,A,5,," in export("canvas", two, {BASIL: 50}, column="nim quiz")[1].decode()
    assert "bfern,A,,0.67," in export("canvas", CANVAS, {BASIL: "66.5"}, out_of=1)[1].decode()


def test_moodle_gets_only_the_rows_with_a_score_and_none_that_it_would_skip(export):
    summary, data = export("moodle", MOODLE.replace(",", ";"), {ADA: 110, BASIL: 50})
    assert data.decode() == ONLY_ADA.replace("Submitted,,", "Submitted,10,")
    assert summary.closed == ("Basil Fern (4022): is locked in the gradebook",)
    assert summary.notices[0] == "Ada Quill (4021) gets the maximum, since the site would skip 11."


@pytest.mark.parametrize(
    ("to", "template", "score", "words"),
    [
        ("moodle", MOODLE, 0, ["template.csv", "Offline grading", "Allow updating", "zeros", "Released"]),
        ("moodle", MOODLE, 50, ["template.csv", "Offline grading", "Allow updating", "Released"]),
        ("canvas", None, 0, ["out of 100 points", "Import", "Post grades"]),
        ("blackboard", None, 50, ["Upload Gradebook", "columns", "Post"]),
        (
            "brightspace",
            "Username,Name,Nim Points Grade <MaxPoints:5>\naq,Ada Quill,\n",
            110,
            ["template.csv", "Can Exceed", "Import"],
        ),
    ],
)
def test_the_closing_steps_need_no_feedback(export, to, template, score, words):
    summary, _ = export(to, template, {Submitter("4021", "Ada Quill", username="aq"): score})
    assert len(summary.steps) == len(words)
    assert [word for word, step in zip(words, summary.steps, strict=True) if word not in step] == []
    assert summary.zeros == (() if score else ("Ada Quill (4021)",))


def test_moodle_in_another_language(export):
    template = (
        "ID,Vollständiger Name,Status,Bewertung,Bestwertung,Zuletzt geändert (Bewertung)\r\n"
        'Teilnehmer/in4021,Ada Quill,Abgegeben,,"10,00",-\r\n'
    )
    assert export("moodle", template, {ADA: 85})[1].decode() == template.replace("en,,", 'en,"8,5",')


def test_a_moodle_teams_number_is_not_taken_for_a_participants(export):
    template = (
        MOODLE.replace("Status", "Group").replace("Fern,Submitted", "Fern,Team B").replace("No,", "Yes,")
    )
    summary, data = export(
        "moodle", template, {Submitter("4021", "Team B"): 50, Submitter("4022", "Team X"): 1}
    )
    assert data.decode().splitlines()[1:] == ["Participant 4022,Basil Fern,Team B,5,10.00,Yes,-"]
    assert summary.unmatched == ("Team X (4022) has the number of Basil Fern (4022), but not the name",)


def test_a_blind_moodle_download_fills_a_worksheet_that_has_names(export):
    template = MOODLE.replace("No,", "Yes,")
    _, data = export("moodle", template, {Submitter(id, "Teilnehmer_in"): 50 for id in ("4021", "4022")})
    assert data.decode() == template.replace("Submitted,,", "Submitted,5,")


def test_blackboard_keeps_its_encoding_and_quotes(export):
    template = (
        '"Last Name"\t"Username"\t"Total [Total Pts: up to 20 Score] |1"\t'
        '"Lab 4 [Total Pts: 20 Score] |70415"\r\n'
        '"Quill"\t"aquill"\t""\t"Needs Grading"\r\n'
    )
    summary, data = export("blackboard", template.encode("utf-16"), {Submitter("aquill", "Ada Quill"): 50})
    assert summary.notices == ()
    assert data == template.replace("Needs Grading", "10").encode("utf-16")


def test_a_blackboard_percentage_column_needs_its_scale(export):
    template = "Username,Nim [Total Pts: 20 Percentage] |7\n4021,\n"
    with pytest.raises(UsageError, match=r"shown as a percentage.*--out-of"):
        export("blackboard", template, {ADA: 50})
    assert export("blackboard", template, {ADA: 50}, out_of=20)[1].endswith(b"4021,10\n")


def test_blackboard_comments_that_the_template_does_not_show_are_not_replaced(export, tmp_path):
    with pytest.raises(UsageError, match="not their comments"):
        export(
            "blackboard", "Username,Nim |7\n4021,3\n", {ADA: 50}, column="Nim", feedback=tmp_path / "f.zip"
        )


def test_brightspace_matches_by_name_and_leaves_names_out(export):
    template = (
        "OrgDefinedId,Last Name,First Name,Email,Nim Lab Points Grade <Numeric MaxPoints:20>\n"
        "#0071,Quill,Ada,a@school.example,\n#4021,Marzipan,Cleo,c@school.example,\n"
    )
    assert export("brightspace", template, {ADA: 50})[1].decode().splitlines() == [
        "OrgDefinedId,Nim Lab Points Grade <Numeric MaxPoints:20>,End-of-Line Indicator",
        "#0071,10,#",
        "#4021,,#",
    ]


def test_a_roster_links_a_download_to_a_gradebook_without_names(export):
    template = "OrgDefinedId,Nim Points Grade,End-of-Line Indicator\n#0071,,#\n#4021,,#\n"
    with pytest.raises(UsageError, match="--roster"):
        export("brightspace", template, {ADA: 50})
    summary, data = export("brightspace", template, {ADA: 50}, roster="id,name\n71,Ada Quill\n")
    assert data.decode() == template.replace("71,", "71,50")
    assert "--out-of" in summary.steps[1]


def test_every_member_of_a_group_gets_its_score(export):
    members = (Submitter("71", "Ada Quill"), Submitter("x", "Basil Fern"))
    _, data = export("canvas", CANVAS, {Submitter("71", "Both", members=members): 50}, "gradescope")
    assert data.decode() == CANVAS.replace("9.50,,", "9.50,10,").replace("bfern,A,,", "bfern,A,,10")


@pytest.mark.parametrize(
    ("to", "source", "student", "lines"),
    [
        (
            "canvas",
            "canvas",
            Submitter("4021", "=ada"),
            ["Student,ID,SIS User ID,SIS Login ID,Section,Nim", "'=ada,4021,,,,50"],
        ),
        (
            "canvas",
            "gradescope",
            ADA,
            ["Student,ID,SIS User ID,SIS Login ID,Section,Nim", "Ada Quill,,4021,,,50"],
        ),
        (
            "blackboard",
            "plain",
            Submitter("aq12", "aq12"),
            ['"Username","Nim [Total Pts: 100]"', '"aq12","50"'],
        ),
        (
            "brightspace",
            "plain",
            Submitter("aq12", "aq12"),
            ["Username,Nim Points Grade,End-of-Line Indicator", "aq12,50,#"],
        ),
        (
            "brightspace",
            "gradescope",
            ADA,
            ["OrgDefinedId,Nim Points Grade,End-of-Line Indicator", "4021,50,#"],
        ),
    ],
)
def test_a_fresh_file(export, to, source, student, lines):
    assert export(to, None, {student: 50}, source)[1].decode().splitlines() == lines


@pytest.mark.parametrize(
    ("to", "template", "options", "message"),
    [
        ("moodle", None, {}, "only its own file"),
        ("brightspace", None, {}, "no ids that Brightspace knows"),
        ("moodle", CANVAS, {}, "not a Moodle grading worksheet"),
        ("canvas", MOODLE, {}, "no header row with Student, ID and Section"),
        ("moodle", MOODLE.replace("402", "502"), {}, "no row of"),
        ("moodle", MOODLE, {"out_of": 100}, "over the column's maximum of 10"),
        ("canvas", CANVAS.replace("20.00", "0"), {}, "worth no points"),
        ("canvas", CANVAS, {"column": "Kalah"}, "no column for 'Kalah'"),
        ("canvas", CANVAS, {"out": "template.csv"}, "is the template"),
        ("canvas", CANVAS, {"out": "out/scores.csv"}, "belongs to the batch"),
    ],
)
def test_what_cannot_be_exported(export, tmp_path, to, template, options, message):
    with pytest.raises(UsageError, match=message):
        export(to, template, {ADA: 50}, **options)
    assert not (tmp_path / "upload.csv").exists()


def test_canvas_leaves_unassigned_students_and_its_test_student_alone(export):
    template = CANVAS.replace("9.50,,", "9.50,N/A,") + '"Student, Test",4099,,0f3a,A,,,\n'
    summary, data = export("canvas", template, {ADA: 50, Submitter("4023", "quillada"): 15})
    assert data.decode() == template.replace("3.00,,", "3.00,3,")
    assert summary.closed[0].startswith("Quill, Ada (4021): is N/A")
    assert summary.without_result == ("Fern, Basil (4022)",)


@pytest.mark.parametrize("template", [None, CANVAS.replace("Nim Lab", "Nim Final Grade")])
def test_a_title_that_canvas_would_take_for_a_total_is_respelt(export, template):
    _, data = export("canvas", template, {ADA: 50}, column="Nim Final Grade (9042)")
    assert b",Nim Final grade (9042)" in data


@pytest.mark.parametrize("template", [None, CANVAS])
def test_an_anonymous_download_is_not_sent_to_look_for_a_roster(export, template):
    with pytest.raises(UsageError, match=r"anonymous.*SpeedGrader"):
        export("canvas", template, {Submitter("aB3x9", "anon"): 50})


@pytest.mark.parametrize("mark", ";|")
def test_a_moodle_comment_may_be_full_of_delimiters(export, mark):
    comment = mark.join("abcdefghijklmnopqrstuvwxyz")
    template = MOODLE.replace("(grade)", "(grade),Feedback comments").replace(",-", f",-,{comment}")
    assert export("moodle", template, {ADA: 50})[1].decode() == ONLY_ADA.replace(",,10.00", ",5,10.00")


@pytest.mark.parametrize("maximum", ["1,000", "1,000.00 Score"])
def test_a_blackboard_thousands_separator_is_no_decimal_comma(export, maximum):
    template = f'"Username","Nim [Total Pts: {maximum}] |7"\n"4021",""\n'
    assert export("blackboard", template, {ADA: "87.55"})[1].endswith(b'"875.5"\n')


def test_a_template_in_a_code_page(export):
    template = CANVAS.replace("Basil", "Łukasz")
    _, data = export("canvas", template.encode("cp1250"), {ADA: 50}, encoding="cp1250")
    assert data.decode() == template.replace("9.50,,", "9.50,10,")


@pytest.mark.parametrize(("to", "template", "delivered"), [("canvas", CANVAS, 0), ("moodle", MOODLE, 1)])
def test_feedback_from_a_folder_that_kept_no_work(export, tmp_path, to, template, delivered):
    summary, _ = export(to, template, {ADA: 50}, feedback=tmp_path / "feedback.zip")
    assert summary.feedback.delivered == delivered
    assert ("Run the batch again" in summary.feedback.undelivered[0]) == (not delivered)
