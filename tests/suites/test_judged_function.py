from grader.suites.judged_function import GradedFunctions


def test_a_function_with_a_capital_letter_is_not_taken_for_a_constructor():
    solution = "def near(g): return g[0]\ndef BFS(g): return near(g)"
    graded = GradedFunctions({"search.py": solution}, {}, ["near", "BFS"])
    assert graded.judged_by("test_search.py::test_bfs", ["BFS", "near"]) == "BFS"
