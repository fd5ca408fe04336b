"""What each check asks. The games are in cases.py."""

import cases
from games import State
from search import Evaluate

from grader.checks import Close, Student, check, fail

AGAIN = "game = {state}\nsearch(game, {first_depth}, {first_evaluate})\nsearch(game, {depth}, {evaluate})"


@check("alphabeta() gives the minimax value of a whole game", id="value.whole", cases=cases.whole_games)
def whole(student: Student, state: State, depth: int, evaluate: Evaluate) -> object:
    return student.alphabeta(state, depth, evaluate)


@whole.corners(cases=cases.rare_games)
def rare(student: Student, state: State, depth: int, evaluate: Evaluate) -> object:
    return student.alphabeta(state, depth, evaluate)


@check("alphabeta() looks exactly depth moves ahead", id="value.depth", cases=cases.cut_short)
def cut_short(student: Student, state: State, depth: int, evaluate: Evaluate) -> object:
    return student.alphabeta(state, depth, evaluate)


@cut_short.corners(cases=cases.asked_again, shown=AGAIN.replace("search", "alphabeta"))
def again(
    student: Student, state: State, first_depth: int, first_evaluate: Evaluate, depth: int, evaluate: Evaluate
) -> object:
    student.alphabeta(state, first_depth, first_evaluate)
    return student.alphabeta(state, depth, evaluate)


@check("alphabeta() lets a player move twice in a row", id="value.turns", cases=cases.extra_turns)
def turns(student: Student, state: State, depth: int, evaluate: Evaluate) -> object:
    return student.alphabeta(state, depth, evaluate)


@check(
    "alphabeta() leaves out what cannot change the value",
    id="pruning.calls",
    cases=cases.prunable,
    max_calls={"evaluate": cases.most_evaluations},
    shown="alphabeta({state}, {depth}, {evaluate})",
)
def calls(student: Student, state: State, depth: int, evaluate: Evaluate) -> object:
    evaluated = []

    def watched(leaf: State) -> float:
        evaluated.append(leaf)
        return evaluate(leaf)

    value = student.alphabeta(state, depth, watched)
    if not evaluated:  # a search that imports worth() from games.py has not pruned everything
        fail("never calls the evaluate that it is given.")
    return value


@check(
    "expectimax() gives the expected value of a whole game",
    id="expectimax.whole",
    cases=cases.whole_gambles,
    compare=Close(1e-9),
)
def expected(student: Student, state: State, depth: int, evaluate: Evaluate) -> object:
    return student.expectimax(state, depth, evaluate)


@expected.corners(cases=cases.rare_gambles)
def expected_rare(student: Student, state: State, depth: int, evaluate: Evaluate) -> object:
    return student.expectimax(state, depth, evaluate)


@check(
    "expectimax() looks exactly depth moves ahead",
    id="expectimax.depth",
    cases=cases.gambles_cut_short,
    compare=Close(1e-9),
)
def expected_cut_short(student: Student, state: State, depth: int, evaluate: Evaluate) -> object:
    return student.expectimax(state, depth, evaluate)


@expected_cut_short.corners(cases=cases.asked_again, shown=AGAIN.replace("search", "expectimax"))
def expected_again(
    student: Student, state: State, first_depth: int, first_evaluate: Evaluate, depth: int, evaluate: Evaluate
) -> object:
    student.expectimax(state, first_depth, first_evaluate)
    return student.expectimax(state, depth, evaluate)
