import pytest

from grader.sites.gradebooks.people import Person, pair

ADA = Person("Quill, Ada", ("4021", "00777"), "aquill", "ada.q@school.example")
ZOE = Person("Zoë van Oddsock", ("4022",))


def folder(name):
    return Person(name, (name,))


@pytest.mark.parametrize(
    "person",
    [
        Person("quillada", ("4021",)),
        Person("Team 7", ("4021",)),
        Person("quillada", ("9",)),
        Person(ids=("4021.0",)),
        *map(folder, ["777", "AQuill", "ada.q", "Ada.Q@school.example", "ada_quill", "Ada Quill"]),
    ],
)
def test_ways_to_name_somebody(person):
    assert pair([person], [ZOE, ADA]) == [[1]]


def test_accents_and_long_surnames():
    assert pair([Person("vanoddsockzoe", ("1",))], [ADA, ZOE]) == [[1]]


def test_namesakes_are_told_apart_by_id_or_not_at_all():
    twin = Person("Ada Quill", ("5000",))
    assert pair([Person("quillada", ("5000",)), Person("quillada", ("4021",))], [ADA, twin]) == [[1], [0]]
    assert pair([folder("Ada Quill")], [ADA, twin]) == [[0, 1]]
    assert pair([Person("Ada Quill", doubtful_id="5000")], [ADA, twin]) == [[1]]
    assert pair([Person("Ada Quill", ("1",)), Person("Ada Quill", ("2",))], [ADA]) == [[], []]


def test_a_namesake_with_another_id_is_a_stranger_where_ids_are_shared():
    dropped = Person("quillada", ("9",))
    assert pair([dropped], [ADA], same_ids=True) == [[]]
    others = [Person("Basil", ("1",)), Person("Cleo", ("2",))]
    assert pair([dropped, *others], [ADA, *others]) == [[], [1], [2]]


def test_a_number_shared_by_chance_is_no_match():
    assert pair([Person("Zoë van Oddsock", ("4021",))], [ADA, ZOE]) == [[1]]
    assert pair([Person("fernbasil", ("777",))], [ADA], same_ids=True) == [[]]
    assert pair([Person("Basil Fern", doubtful_id="4021")], [ADA]) == [[]]
