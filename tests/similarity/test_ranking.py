"""The students here are invented: their code is random, and never run."""

from itertools import combinations
from random import Random

import pytest

from benchmarks.similarity.disguises import HARDER, USUAL, Copy
from grader.intake.find_work import find_work
from grader.model.result import Submitter, Verdict
from grader.model.submission import Outline, Wanted
from grader.reports.class_row import FailedCheck
from grader.similarity.ranking import ClassComparison, enter
from tests.similarity.invented import GIVEN, NAMES, solution

SKELETON = GIVEN + "".join(f"\ndef {name}(state):\n    pass\n" for name in NAMES)
OUTLINE = Outline(tuple(Wanted(name, "lab.py") for name in NAMES), {"lab.py": SKELETON})


def entrant(name, work, faults=(), term=""):
    files = {"lab.py": work} if isinstance(work, str) else work
    found = find_work({path: text.encode() for path, text in files.items()}, OUTLINE)
    return enter(Submitter(name, name.title()), found, faults, term)


HONEST = [entrant(f"honest{seed:02}", solution(seed)) for seed in range(24)]


def disguised(seed, disguise):
    copy = Copy(solution(seed), Random(0), [*NAMES, "show"], solution(99))
    for step in disguise:
        step(copy)
    return copy.files("lab.py")


def rank(*others, honest=HONEST, **options):
    return ClassComparison([*honest, *others], OUTLINE).rank(**options)


def ids(ranking):
    return [(pair.a.id, pair.b.id) for pair in ranking.pairs]


def test_an_honest_class_has_no_pairs():
    ranking = rank()
    assert (ranking.pairs, ranking.notes, ranking.compared) == ((), (), 24)


@pytest.mark.parametrize("name", [*USUAL, *HARDER])
def test_a_disguised_copy_is_the_only_pair(name):
    assert ids(rank(entrant("magpie", disguised(3, (USUAL | HARDER)[name])))) == [("honest03", "magpie")]


def test_the_parts_are_the_copied_lines_and_not_the_skeleton():
    moves, value, best = solution(3).removeprefix(GIVEN).strip().split("\n\n")
    (pair,) = rank(entrant("magpie", f"{best}\n\n{GIVEN}\n{moves}\n\n\n{value}".replace("total", "t"))).pairs
    assert [(part.a.first, part.a.last, part.b.first, part.b.last) for part in pair.parts] == [
        (6, 12, 14, 20),
        (14, 20, 23, 29),
        (22, 28, 1, 7),
    ]
    assert pair.evidence[0].startswith("At least 21 of the first's 24 lines of code match")


def test_a_ring_is_one_group_and_cannot_push_another_pair_off_the_list():
    ring = [entrant(f"ring{n}", disguised(3, each)) for n, each in enumerate(list(USUAL.values())[-4:])]
    partial = entrant("magpie", disguised(5, HARDER["Half copied"]))
    whole = rank(*ring, partial)
    members = ["honest03", "ring0", "ring1", "ring2", "ring3"]
    assert set(ids(whole)[:10]) == set(combinations(members, 2))
    assert [pair.group for pair in whole.pairs] == [1] * 10 + [2]
    assert (
        whole.pairs[0].evidence[-1] == f"They are in a group of 5 linked by likeness: {', '.join(members)}."
    )
    short = rank(*ring, partial, top=5)
    assert {name for pair in ids(short) for name in pair} == {*members, "honest05", "magpie"}
    assert short.notes == ("The list is cut to 5 of the 11 pairs found. --top 11 lists them all.",)


def test_much_shared_prose_does_not_hide_a_third_copy_of_the_code():
    essay = "# " + " ".join(f"word{number}" for number in range(300)) + "\n"
    twins = [entrant(name, solution(80) + essay) for name in ("ann", "bob")]
    ranking = rank(*twins, entrant("magpie", disguised(80, USUAL["All five"])))
    assert set(ids(ranking)) == set(combinations(("ann", "bob", "magpie"), 2))


def test_a_big_ring_is_found_whole_without_scoring_every_pair():
    honest = [entrant(f"honest{seed:03}", solution(seed, 2)) for seed in range(150)]
    ring = [entrant(f"ring{n:02}", solution(999)) for n in range(30)]
    comparison = ClassComparison([*honest, *ring], OUTLINE)
    assert len(comparison.index.candidates(180)) <= 8 * 180
    pairs = comparison.rank().pairs
    assert {each.id for pair in pairs if pair.group == 1 for each in (pair.a, pair.b)} == {
        each.id for each in ring
    }


def test_what_much_of_the_class_has_makes_no_pair_but_is_noted():
    ranking = rank(*(entrant(f"lecture{n:02}", solution(50)) for n in range(20)))
    assert ranking.pairs == ()
    assert ranking.notes[0].startswith("20 submissions have the same code")


def test_untouched_skeletons_make_no_pair_even_in_a_tiny_class():
    ranking = rank(entrant("idle", SKELETON), entrant("lazy", SKELETON), honest=[])
    assert ranking.pairs == ()
    assert "so few submissions" in ranking.notes[0]


@pytest.mark.parametrize("count", [0, 1])
def test_nobody_to_compare_with(count):
    assert rank(honest=HONEST[:count]).pairs == ()


def test_rare_traits_raise_a_pair_and_are_put_in_words():
    honest = [entrant(f"honest{seed}", solution(seed) + "# receive max_value\n") for seed in range(10, 30)]
    wrong = [
        FailedCheck("value", "behaviour 1f", "", Verdict.WRONG),
        FailedCheck("best", "verdict timeout", "", Verdict.TIMEOUT),
    ]
    oddities = "    zebra_count = [0] * 7\n    # we recieve it from \x1b[2J the parent\n    # maxValue\n"
    texts = {"ann": solution(3), "bob": disguised(3, HARDER["Half copied"])["lab.py"] + "\n"}
    (plain,) = rank(*(entrant(name, text) for name, text in texts.items()), honest=honest).pairs
    (odd,) = rank(
        *(entrant(name, text + oddities, wrong) for name, text in texts.items()), honest=honest
    ).pairs
    assert odd.similarity > plain.similarity
    assert odd.evidence[1:] == (
        'The same unused or unreachable code, shared with nobody else: "zebra_count = [0] * 7".',
        "The same wording in a comment or string, shared with nobody else: "
        '"we recieve it from \\x1b[2J the parent".',
        'The same unusual spelling: "recieve".',
        'Names or words that nobody else uses: "zebra_count", "maxvalue", "parent".',
        "The same wrong answers in value (shared with nobody else).",
    )


def test_the_same_wrong_answers_alone_make_no_pair():
    wrong = [FailedCheck(name, "behaviour 1f", "", Verdict.WRONG) for name in NAMES]
    assert rank(entrant("ann", solution(60), wrong), entrant("bob", solution(61), wrong)).pairs == ()


def test_an_earlier_term_is_compared_with_this_one_only():
    earlier = [
        entrant(name, solution(seed), term="spring") for name, seed in (("ann", 3), ("bob", 70), ("cy", 70))
    ]
    assert ids(rank(*earlier)) == [("honest03", "spring/ann")]


def test_the_order_of_the_class_changes_nothing():
    copy = entrant("magpie", disguised(3, USUAL["All five"]))
    assert rank(copy) == rank(*reversed(HONEST), honest=[copy])


@pytest.mark.parametrize(
    "noise",
    [
        "x = " + "(" * 20_000,
        "def f(:\n",
        '"""',
        "\n".join(" " * n + "if x:" for n in range(300)),
        "#" + "-" * 300_000,
    ],
    ids=["nested", "syntax error", "open string", "indented", "huge"],
)
def test_code_that_python_refuses_does_not_hide_a_copy(noise, tmp_path):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')\n"
    ranking = rank(entrant("magpie", trap + solution(3).replace("total", "t") + noise))
    assert ids(ranking) == [("honest03", "magpie")]
    assert ("Only the first 200,000 characters were compared for magpie." in ranking.notes) == (
        len(noise) > 200_000
    )
    assert not (tmp_path / "ran").exists()
