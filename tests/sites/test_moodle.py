from tests.sites.layouts import NEW, OLD


def test_moodle(download):
    found, by_id = download(
        {
            "Ada Quill_5512_assignsubmission_file/lab/nim.py": NEW,
            "Ada Quill_5512_assignsubmission_onlinetext/onlinetext.html": "hi",
            "Ada Quill_5513_assignsubmission_file_/nim.py": OLD,
            "Zoë Oddsock_5514_assignsubmission_file_my_1_2_nim.py": NEW,
            "Default group_assignsubmission_file/nim.py": NEW,
        }
    )
    assert (found.platform, found.notices) == ("moodle", ())
    assert {identity: (student.name, list(work.files)) for identity, (student, work) in by_id.items()} == {
        "5512": ("Ada Quill", ["lab/nim.py", "onlinetext.html"]),
        "5513": ("Ada Quill", ["nim.py"]),
        "5514": ("Zoë Oddsock", ["my_1_2_nim.py"]),
        "Default group": ("Default group", ["nim.py"]),
    }
