"""A state gives every legal move once, under one reading of the rules, and is left as it was."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

from grader.compare.base import RIGHT, Answered, Comparison, Context, Finding, Sample, Stop
from grader.compare.pasting import around
from grader.compare.shapes import either, freeze, is_count, is_flag, is_text, list_of, record
from grader.games.judge.boards import Boards, Choices, Form
from grader.model.explanation import Explanation
from grader.model.identity_cache import cached_by_identity
from grader.model.plan import Json, Question
from grader.model.text import one_line

_is_counts = record({"counts": list_of(is_count)})


@dataclass(frozen=True)
class Successors(Comparison):
    """The body returns the state of the case's ``board``, whose moves are then asked for.

    Where the rules can be read in several ways, a case lists the next boards of each under ``readings``.
    """

    observer = "grader.games.child.observers:successors"
    stands_alone = False

    def settings(self, sample: Sample) -> dict[str, Json]:
        return (
            {"twice": True}
            if len(sample.domain.readings(sample.case["board"], as_written=True)[0]) <= 3
            else {}
        )

    def about(self, subject: str, boards: Boards) -> str:
        return around(subject, boards.game.code_for_moves("@"))

    def replay(self, question: Question, stop: Stop, boards: Boards) -> str:
        """A generator does nothing until its moves are listed."""
        moves = boards.game.code_for_moves("@")
        return around(question.call, moves if stop.is_declared else f"list({moves})")

    def expect(self, sample: Sample) -> Json:
        readings: Json = sample.domain.readings(sample.case["board"], as_written=True)
        return readings

    def is_answer(self, value: Any, boards: Boards) -> bool:
        if type(value) is dict and value.keys() == {"moves"}:
            return list_of(boards.is_board)(value["moves"])
        changed = list_of(either(boards.is_board, lambda board: board is None))
        odd = record(
            {"moves": list_of(boards.is_board)},
            stranger=is_text,
            changed=changed,
            midway=is_flag,
            fickle=is_flag,
        )
        return odd(value) or _is_counts(value)

    def prepared(self, value: Any) -> Any:
        return {**value, "moves": freeze(value["moves"])} if "moves" in value else value

    def judge(self, answered: Answered, context: Context) -> Sequence[Finding | None]:
        if _are_counts(answered):
            return _judge_counts(answered, context.domain)
        moves = _Moves(answered, context)
        return [moves.weigh(*each) for each in moves.answers]

    def describe(self, question: Question, boards: Boards) -> str:
        return boards.show_all(_readings(question)[0]) or "no moves"

    def note_choices(self, answered: Answered, context: Context, passed: bool) -> None:
        if _are_counts(answered):
            return
        moves = _Moves(answered, context)
        context.choices.reading = moves.reading if passed else moves.nearest_reading()
        if passed:
            own = {freeze(question.board): after for question, _, after in moves.answers}
            context.choices.moves |= {
                context.domain.essence(board): after for board, after in own.items()
            } | own

    def review_reason(self, answered: Answered, boards: Boards) -> str:
        if not _are_counts(answered):
            return ""
        return (
            f"The board of a {boards.game.state} could not be read (the handout calls it "
            f".{boards.game.board}), so its moves were judged by their numbers alone."
        )


def move_table(questions: Sequence[Question], choices: Choices) -> list[tuple[Json, Json]]:
    """Where the rules can be read in several ways, the moves that a stand-in must keep to.

    With no sign of the student's reading, take the one that asks least of their other code.
    """
    telling = [question for question in questions if len(_readings(question)) > 1]
    if not telling:
        return []
    sizes = [sum(map(len, each)) for each in zip(*map(_readings, telling), strict=False)]
    reading = sizes.index(min(sizes)) if choices.reading is None else choices.reading
    return [(question.board, _readings(question)[reading]) for question in telling]


def _readings(question: Question) -> list[list[Any]]:
    return cast(list[list[Any]], question.expected)


@cached_by_identity
def _legal(question: Question) -> tuple[tuple[Any, ...], ...]:
    """The readings, with boards that can be hashed."""
    return cast(tuple[tuple[Any, ...], ...], freeze(question.expected))


def _are_counts(answered: Answered) -> bool:
    return any("counts" in answer for _, answer in answered)


class _Moves:
    """A student's answers, with the form of their boards and the reading that fits them best."""

    def __init__(self, answered: Answered, context: Context) -> None:
        self._boards = boards = context.domain
        self.answers = [(question, answer, freeze(answer["moves"])) for question, answer in answered]
        held = context.choices.held
        asked = [(freeze(question.board), own) for question, _, own in self.answers]
        form = boards.form_of([(board, move) for board, own in asked for move in own])
        if any(board != kept and boards.essence(board) == boards.essence(kept) for board, kept in held):
            form = max(form, boards.form_of(held), key=boards.forms.index)
        self._form = form
        # Most questions have one answer under every reading, so the readings are told apart on the others.
        telling = [(question, own) for question, _, own in self.answers if len(_readings(question)) > 1]
        count = min((len(_readings(question)) for question, _ in telling), default=1)
        fitting = [sum(self._fits(question, own, at) for question, own in telling) for at in range(count)]
        self.reading = fitting.index(max(fitting))

    def nearest_reading(self) -> int | None:
        """For wrong answers: the narrowest reading that has the most of their moves.

        A move that is lacking says nothing, since the fault may have lost it. Nor do any of the answers,
        unless some are partly right where all readings agree.
        """
        essence, shared, sizes, is_partly_right = self._boards.essence, Counter[int](), Counter[int](), False
        for question, _, own in self.answers:
            held, readings = set(map(essence, own)), _legal(question)
            for at, right in enumerate(set(map(essence, reading)) for reading in readings):
                if len(readings) == 1:
                    is_partly_right = is_partly_right or not held.isdisjoint(right)
                else:
                    shared[at] += len(held & right)
                    sizes[at] += len(right)
        return max(sizes, key=lambda at: (shared[at], -sizes[at]), default=None) if is_partly_right else None

    def _fits(self, question: Question, own: Any, reading: int) -> bool:
        right, form = set(_legal(question)[reading]), self._form
        if form is self._boards.forms[0]:
            return len(own) == len(right) and right == set(own)
        # With no two moves alike there is nothing to count.
        if len(alike := set(map(form, own))) == len(own):
            return alike == set(map(form, right))
        return _difference(Counter(map(form, own)), Counter(map(form, right)), True) == ([], [])

    def weigh(self, question: Question, answer: Any, own: Any) -> Finding:
        chosen = self.reading if len(_readings(question)) > 1 else 0
        if len(answer) == 1 and self._fits(question, own, chosen):
            return RIGHT
        others = [each for each in range(len(_readings(question))) if each != chosen]
        attempts = [
            _wrong(question, answer, own, each, self._form, self._boards) for each in (chosen, *others)
        ]
        if len(answer) == 1 and any(self._fits(question, own, each) for each in others):
            return _inconsistent(attempts[0])
        return max(attempts, key=lambda finding: finding.credit)


def _inconsistent(finding: Finding) -> Finding:
    def explain() -> Explanation:
        assert finding.explain
        explanation = finding.explain()
        why = (
            "The end of the game may be read in several ways, but your other answers follow a different one."
        )
        return replace(explanation, sentence=f"{explanation.sentence} {why}")

    return replace(finding, explain=explain, is_poor_example=True)


def _difference(own: Counter[Any], right: Counter[Any], merges: bool) -> tuple[list[Any], list[Any]]:
    """The boards that are lacking, and those that are too many. Equal boards may merge into one move."""
    lacking = [board for board in right if board not in own] if merges else list((right - own).elements())
    return lacking, list((own - right).elements())


def _wrong(question: Question, answer: Any, moves: Any, reading: int, form: Form, boards: Boards) -> Finding:
    legal = _legal(question)[reading]
    own, right = Counter(map(form, moves)), Counter(map(form, legal))
    lacking, extra = _difference(own, right, form is not boards.forms[0])
    overlap = (len(right) - len(lacking)) / max(1, len(right) + len(extra))
    oddities = sorted(answer.keys() - {"moves", "midway"})

    def in_words() -> Explanation:
        illegal = list(dict.fromkeys(board for board in extra if board not in right))
        repeated = list(dict.fromkeys(board for board in extra if board in right))
        faults = [
            f"lacks {boards.show_all(lacking, ' and ')}" if lacking else "",
            f"gives {boards.show_all(illegal, ' and ')}, which no legal move leads to" if illegal else "",
            f"gives {boards.show_all(repeated, ' and ')} more than once" if repeated else "",
        ]
        sentence = "; it also ".join(filter(None, faults)) + "."
        if "stranger" in answer:
            stranger = one_line(answer["stranger"], 100)
            return Explanation(
                f"gives {stranger}, which is not a {boards.game.state or 'board'}.", stranger, "states"
            )
        if "changed" in answer:
            after = "".join(
                f" to {boards.show(board)}" for board in answer["changed"][:1] if board is not None
            )
            expected = f"the state is still {boards.show(question.board)} afterwards"
            return Explanation(
                f"changes its own state{after}. Each move needs its own board.",
                f"it has changed{after}",
                expected,
            )
        if not lacking and not extra:
            return Explanation(
                "gives other moves when it is called a second time.", "other moves", "the same moves"
            )
        return Explanation(
            sentence, boards.show_all(moves) or "no moves", boards.show_all(legal) or "no moves"
        )

    def explain() -> Explanation:
        return replace(in_words(), call=_showing(question, answer, bool(lacking or extra), boards))

    credit = max(0, min(overlap, 0.5 if oddities else 0.9))
    return Finding(credit, _signature(question, moves, oddities, bool(extra), boards), explain)


def _showing(question: Question, answer: Any, has_wrong_moves: bool, boards: Boards) -> str:
    """Code whose value is what was wrong, however the student's states print."""
    game = boards.game
    moves, board = game.code_for_moves("@"), game.code_for_board("@")
    if "stranger" in answer:
        return around(question.call, f"list({moves})")
    if "changed" in answer:
        asking = f"moves = iter({moves})\nnext(moves)" if "midway" in answer else f"list({moves})"
        return around(question.call, f"{asking}\n{board}", "state")
    listed = f"[{game.code_for_board('after')} for after in {moves}]" if game.state else f"list({moves})"
    if has_wrong_moves:
        return around(question.call, listed)
    return around(question.call, f"first = {listed}\nsecond = {listed}\nfirst, second", "state")


def _signature(question: Question, moves: Any, oddities: list[str], has_extra: bool, boards: Boards) -> Any:
    """The same whichever reading the student follows, and however they hold their rows."""
    own = set(map(boards.essence, moves))
    readings = [set(map(boards.essence, reading)) for reading in _legal(question)]
    lacking, illegal = set.intersection(*readings) - own, own - set.union(*readings)
    is_open = len(readings) > 1 or question.arguments.get("via") is not None
    if oddities:
        return () if is_open else oddities
    if is_open and not lacking:
        return ()
    return [sorted(map(repr, lacking)), sorted(map(repr, illegal)), has_extra and not is_open and not illegal]


def _judge_counts(answered: Answered, boards: Boards) -> list[Finding | None]:
    """For states that cannot be read: how many moves there are, and how many follow each."""
    known = {boards.essence(freeze(question.board)): _readings(question) for question, _ in answered}

    def under(reading: int, form: Form) -> list[Finding | None]:
        def moves(expected: Any) -> set[Any]:
            return set(map(form, freeze(expected[min(reading, len(expected) - 1)])))

        def compare(question: Question, answer: Any) -> Finding | None:
            following = [known.get(boards.essence(board)) for board in moves(question.expected)]
            right, own = sorted(len(moves(each)) for each in following if each), answer.get("counts")
            # On a large board, only the number of moves is known.
            if own == right if all(following) else own is not None and len(own) == len(following):
                return RIGHT
            actual, expected = f"{len(own or ())} moves", f"{len(following)} moves"
            if actual == expected:
                actual, expected = (f"states that have {n} moves" for n in (own, right))
            return Finding(0, own, lambda: Explanation("does not give the legal moves.", actual, expected))

        return [compare(question, answer) for question, answer in answered]

    readings = range(max(len(expected) for expected in known.values()))
    outcomes = (under(reading, form) for reading in readings for form in boards.forms)
    return min(outcomes, key=lambda findings: sum(finding not in (None, RIGHT) for finding in findings))
