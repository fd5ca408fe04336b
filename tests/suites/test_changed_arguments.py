from tests.suites.course import Course, failures

FILES = {
    "sizes.py": "def largest(sizes):\n    return max(sizes)\n",
    "test_sizes.py": "from sizes import largest\ndef test_two():\n    assert largest([5, 2]) == 5\n",
}


def test_a_call_is_never_quoted_with_arguments_that_it_has_changed(tmp_path):
    with Course(tmp_path, FILES) as course:
        kept, popped = (
            failures(course.grade("sizes.py", ("max(sizes)", wrong)))["two"]
            for wrong in ("sizes[-1]", "sizes.pop()")
        )
    assert "2 = largest([5, 2])" in kept
    assert "assert 2 == 5" in popped and "largest([5])" not in popped
