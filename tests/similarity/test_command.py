"""``grader similar`` and its pages at the desk, on one small graded class of invented students."""

import html
import re
import shutil
from random import Random

import pytest
from playwright.sync_api import expect

from benchmarks.similarity.disguises import USUAL, Copy
from grader import UsageError, grade_batch
from grader.results.opening import open_records, run_turn
from grader.similarity import terms
from grader.similarity.run import compare_class
from tests.batch.classes import ROOT, table, write_class
from tests.command import grader_process
from tests.review.markers import HOSTILE, Marker, click, desk_process, press
from tests.similarity.invented import NAMES, solution
from tests.sites.layouts import write_folder

pytestmark = pytest.mark.usefixtures("no_worker_processes")

SKELETON = (ROOT / "student_template/nim/nim.py").read_text()
REMARK = f"# our very own {HOSTILE} \x1b[2J\n"
ONE_PART = 'extends = "nim"\ndrop = ["tree", "minimax"]\n'


def work(seed):
    return {"nim.py": SKELETON + solution(seed)}


def hidden_copy(seed):
    copy = Copy(work(seed)["nim.py"], Random(0), [*NAMES, "Nim", "show"], "")
    for step in USUAL["All five"]:
        step(copy)
    return copy.files("nim.py")


def batch(home):
    grade_batch(home / "one.toml", home / "class", home / "out", jobs=1, repairs=False)


@pytest.fixture(scope="module")
def graded_once(tmp_path_factory):
    home = write_folder(tmp_path_factory.mktemp("similar"), {"one.toml": ONE_PART})
    remarked = {"nim.py": work(2)["nim.py"] + REMARK}
    write_class(
        home / "class",
        ada=work(1),
        magpie=hidden_copy(1),
        basil=remarked,
        cleo=work(3) | {"My Notes/-b.py": "x = 1\n", "my_notes_b.py": "x = 2\n"},
        edie={"link.html": "<p>It is on my site</p>"},
        **{"=1+1": remarked},
    )
    batch(home)
    return home


@pytest.fixture
def home(graded_once, tmp_path):
    return shutil.copytree(graded_once, tmp_path / "copy")


def files_in(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def ids(ranking):
    return [(pair.a.id, pair.b.id) for pair in ranking.pairs]


def test_the_command_lists_the_copies_and_changes_nothing_else(home):
    before = files_in(home / "out")
    done = grader_process("similar", home / "out")
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("Compared 5 submissions: 2 pairs worth a look.\nLikeness is not proof")
    assert "no code could be read: edie." in done.stdout
    assert "\x1b" not in done.stdout
    first, second = table(home / "out/similar.csv")
    assert list(first) == ["id_a", "id_b", "similarity", "evidence"]
    assert [(row["id_a"], row["id_b"]) for row in (first, second)] == [("'=1+1", "basil"), ("ada", "magpie")]
    assert 1 >= float(first["similarity"]) >= float(second["similarity"]) > 0.5
    assert first["evidence"].startswith("The text is the same")
    after = files_in(home / "out")
    assert {name for name, _ in after.items() ^ before.items()} == {"similar.csv", ".grader/results.sqlite"}


@pytest.mark.parametrize(("others", "listed"), [(0, False), (5, True)], ids=["a team", "a lab group"])
def test_teammates_who_each_hand_in_are_not_listed(home, others, listed):
    rows = ["ada,Owls", "magpie,owls", "basil,Owls", "=1+1,Larks", *(f"s{n},Owls" for n in range(others))]
    (home / "roster.csv").write_text("\n".join(["id,group", *rows]))
    grade_batch(
        home / "one.toml", home / "class", home / "out", roster=home / "roster.csv", jobs=1, repairs=False
    )
    ranking = compare_class(home / "out")
    assert ids(ranking) == [("=1+1", "basil"), *[("ada", "magpie")] * listed]
    assert ranking.notes[0].startswith("Left out 1 of the pairs") is not listed


def test_an_edited_table_is_kept_and_an_unedited_one_is_replaced(home):
    out = home / "out"
    compare_class(out)
    assert len(compare_class(out, top=1).pairs) == len(table(out / "similar.csv")) == 1
    assert not (out / "earlier").exists()
    (out / "similar.csv").write_text("id_a,id_b\nada,magpie,spoke to both\n")
    assert "had been edited" in compare_class(out, threshold=1).notes[-1]
    assert table(out / "similar.csv") == []
    assert "spoke to both" in next(out.glob("earlier/*/similar.csv")).read_text()


def test_another_assignment_does_not_inherit_the_pairs(home):
    compare_class(home / "out")
    other = write_class(home / "other", edie={"a.html": "?"}, ada={"a.html": "?"})
    grade_batch("kalah", other, home / "out", jobs=1)
    assert not (home / "out/similar.csv").exists()
    assert "has not been compared yet" in Marker(home / "out").get("similar")


def test_earlier_terms_are_downloads_or_results_and_are_left_as_they_are(home):
    write_class(home / "2024/nim", dario=hidden_copy(3), milo=work(9))
    results = shutil.copytree(home / "out", home / "2025/nim")
    before = files_in(results)
    assert ("cleo", "nim/dario") in ids(compare_class(home / "out", [home / "2024/nim"]))
    ranking = compare_class(home / "out", [home / "2024/nim", results, results])
    pairs = dict(zip(ids(ranking), ranking.pairs, strict=True))
    assert ranking.compared == 12
    assert ("cleo", "2024/nim/dario") in pairs
    assert "repeats the course" in " ".join(pairs["cleo", "2025/nim/cleo"].evidence)
    assert all(not pair.a.term for pair in ranking.pairs)
    assert files_in(results) == before


def test_each_student_gets_one_flat_folder_of_sources(home):
    write_class(home / "spring", dario=work(8), milo=work(9))
    compare_class(home / "out", [home / "spring"], sources=home / "moss")
    found = files_in(home / "moss")
    assert {name.rpartition("/")[0] for name in found} == {
        *(f"students/{id}" for id in ("ada", "magpie", "basil", "cleo", "1-1")),
        *("earlier/spring-dario", "earlier/spring-milo", "skeleton"),
    }
    assert all(re.fullmatch(r"[\w/-]+/\w+\.py", name) for name in found)
    assert found["skeleton/nim.py"].decode() == SKELETON
    assert found["students/ada/nim.py"].decode() == work(1)["nim.py"]
    assert {b"x = 1\n", b"x = 2\n"} < {data for name, data in found.items() if "/cleo/" in name}
    (notebook,) = (data for name, data in found.items() if "/magpie/" in name)
    assert b"\ndef best(" in notebook
    with pytest.raises(UsageError, match="not an empty folder"):
        compare_class(home / "out", sources=home / "moss")


def test_bad_input_is_refused_with_its_cause_and_nothing_is_written(home):
    out, old = home / "out", shutil.copytree(ROOT / "tests/released/25ef442/results", home / "old")
    other = write_class(home / "other", ada={"a.py": "def f(): pass\n"}, basil={"a.py": "def g(): pass\n"})
    before = files_in(home)
    for arguments, cause in (
        ((home / "class",), "not a folder that 'grader batch' wrote"),
        ((out, [old]), "kept no code in it. Give that term's download"),
        ((out, [home / "class/../out"]), "is the class itself"),
        ((out, [home / "nowhere"]), "no such file or folder"),
        ((out, [other]), "seems to be another assignment"),
        ((out, [], home / "one.toml"), "not an empty folder"),
        ((out, [], None, None, float("nan")), "from 0 to 1, not nan"),
    ):
        with pytest.raises(UsageError, match=cause):
            compare_class(*arguments)
    with run_turn(out), pytest.raises(UsageError, match="another run is using"):
        compare_class(out)
    assert files_in(home) == before
    with pytest.raises(UsageError, match=r"kept no code in it\. Run the batch again"):
        compare_class(old)


def test_work_that_cannot_be_read_is_named_and_stops_nobody(home, monkeypatch):
    def read(upload, outline):
        if "lab.ipynb" in upload.files:
            raise RecursionError
        return real(upload, outline)

    real = terms.submission_in
    monkeypatch.setattr(terms, "submission_in", read)
    ranking = compare_class(home / "out")
    assert ids(ranking) == [("=1+1", "basil")]
    assert ranking.notes[-1].endswith("no code could be read: edie and magpie.")


def test_the_desk_shows_the_code_that_was_compared_and_says_when_it_is_out_of_date(home):
    marker = Marker(home / "out")
    assert "has not been compared yet" in marker.get("similar")
    compare_class(home / "out")
    address = html.unescape(re.findall(r'"row"><a href="([^"]+)"', marker.get("similar"))[0])
    assert "has changed since" not in marker.get(address)
    write_class(home / "class", basil=work(7))
    batch(home)
    assert "has changed since" in marker.get("similar")
    assert "has changed since" in marker.get(address)
    assert marker.get(address).partition('id="whole"')[2].count("our very own &lt;img") == 2
    assert "magpie" not in (home / "out/feedback/ada.html").read_text(encoding="utf-8")

    open_records(home / "out").database.run("UPDATE files SET data = x'00' WHERE name LIKE '%similar.zip'")
    assert "has not been compared yet" in marker.get("similar")
    compare_class(home / "out")
    assert "not in the latest comparison" in marker.client.get(address).text


def test_a_pair_is_read_side_by_side_in_the_browser(home, browser):
    compare_class(home / "out")
    with desk_process(home / "out") as (_, address):
        page = browser.new_page()
        page.goto(address)
        page.get_by_role("link", name="Similar").click()
        page.wait_for_selector("body:not([aria-busy]) .pairs")
        page.keyboard.press("j")
        page.wait_for_selector("body:not([aria-busy]) #whole")
        expect(page.locator("#whole mark", has_text=HOSTILE)).to_have_count(2)
        expect(page.locator("img")).to_have_count(0)
        page.keyboard.press("j")
        expect(page.locator(".names")).to_contain_text("magpie")
        expect(page.locator("#whole mark", has_text="def best(")).to_have_count(2)
        expect(page.locator("#whole mark", has_text="def isover(")).to_have_count(0)
        left, right = page.locator(".match", has_text="def best(").locator(".card").all()
        assert left.bounding_box()["y"] == right.bounding_box()["y"]
        expect(right).to_contain_text("lab.ipynb, cell")
        right.get_by_role("link").click()
        expect(page.locator("#whole section:last-child mark:target")).to_be_in_viewport()
        page.set_viewport_size({"width": 375, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_a_pair_is_recorded_and_both_students_link_to_it(home, browser):
    compare_class(home / "out")
    with desk_process(home / "out") as (_, address):
        page = browser.new_page()
        page.goto(f"{address}student/magpie")
        click(page, "Unusually like the work of ada")
        press(page, "r", "w", ["Sent to the dean"], "Enter")
        expect(page.locator("#record")).to_contain_text("referred by Lin")
        page.goto(f"{address}student/ada")
        expect(page.locator(".hint", has_text="magpie")).to_contain_text("referred")
        write_class(home / "class", ada=work(7))
        batch(home)
        compare_class(home / "out")
        click(page, "Similar")
        expect(page.locator("tr", has_text="ada and magpie")).to_contain_text("Sent to the dean")
    assert table(home / "out/decisions.csv")[-1]["note"] == "Sent to the dean"
    assert not re.search("magpie|referred|dean", (home / "out/feedback/ada.html").read_text(encoding="utf-8"))
