from grader.model.result import Submitter
from tests.sites.layouts import NEW, OLD, TREE


def test_blackboard(download):
    ada, basil = "Nim_Lab 2_a_quill_attempt_2026-10-0", "Nim_Lab 2_b_fern_Versuch_2026-10-05-09-00-00"
    found, by_id = download(
        {
            f"{ada}4-23-00-00.txt": "Name: Ada Quill (a_quill)\r\nAssignment: Nim_Lab 2\r\n",
            f"{ada}4-23-00-00_nim.py": OLD,
            f"{ada}4-23-00-00_gametree.py": TREE,
            f"{ada}5-13-05-09_nim.py": NEW,
            f"{basil}_notes_1.txt": "mine",
            "Nim_Lab 2_cleo_attempt_2026-10-05-09-00-00.txt": "Name: Cleo Marzipan (cleo)\n",
        }
    )
    assert (found.platform, found.notices) == ("blackboard", ())
    student, work = by_id["a_quill"]
    assert student == Submitter("a_quill", "Ada Quill", submitted="2026-10-05T13:05:09", username="a_quill")
    assert work.files == {"nim.py": NEW, "gametree.py": TREE}
    assert work.doubts == (
        "Took 'gametree.py' from the upload of 2026-10-04 23:00, as the newest upload has no such file.",
    )
    assert by_id["b_fern"][1].files == {"notes_1.txt": b"mine"}
    assert by_id["cleo"][1].refusal == "No file was handed in."
