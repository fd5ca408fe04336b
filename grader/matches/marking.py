"""Playing the match checks, and putting each into words. The work plays as it was handed in."""

import ast
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_DOWN, Decimal

from grader.judge.accidents import Accident, format_traceback, locate
from grader.judge.countdown import COUNTDOWN, rewritten
from grader.judge.counterexample import imports_for
from grader.judge.feedback import blank
from grader.judge.review_reasons import as_notes, outside_reasons
from grader.judge.session import OutOfTime
from grader.judge.untouched import is_untouched_throughout
from grader.matches.game import Game, game_of
from grader.matches.players import Forfeit, Program, instructors, may_keep_real_time, seat
from grader.matches.referee import Played, play_games, tally
from grader.matches.replays import lost_games
from grader.model.levels import next_level, points_for
from grader.model.messages import CrashKind
from grader.model.plan import Check, Match, Plan
from grader.model.result import CheckResult, Counterexample, Misconception, Tally, Verdict, points
from grader.model.submission import Submission
from grader.model.text import MOST_CALL
from grader.repair.search import Discoveries
from grader.sandbox.sandbox import Sandbox
from grader.source.names import mentioned_names, top_level_names
from grader.source.slicing import needed_statements
from grader.source.statements import DEFINITIONS

_MISTAKES = {
    CrashKind.OVERRUN: Misconception("overrun", "run out of time for a move", ""),
    CrashKind.DECLARED: Misconception("illegal move", "give an illegal move", ""),
}


@dataclass(frozen=True)
class Matches:
    results: dict[str, CheckResult]
    """By the check's id."""
    doubts: list[str]
    """Why a person should look."""
    was_cut_short: bool = False


def play_matches(
    plan: Plan,
    sandbox: Sandbox,
    submission: Submission,
    earlier: Sequence[CheckResult],
    only: Container[str] | None = None,
) -> Matches:
    """``earlier`` are the results of the other checks, to which a forfeit for the same fault refers.

    ``only`` has the ids of the matches to play, if not all.
    """
    results: dict[str, CheckResult] = {}
    doubts: list[str] = []
    games: dict[str, tuple[Match, list[Played]]] = {}
    was_cut_short = False
    for check in plan.checks:
        if not check.match or not check.counted or (only is not None and check.id not in only):
            continue
        if is_untouched_throughout(check.function, plan, submission):
            result, needs = _unwritten(check, plan), ""
        else:
            try:
                series = Series(check, check.match, plan, sandbox, submission)
            except OutOfTime:
                results[check.id] = blank(check, Verdict.SKIPPED, "Not finished: the time was used up.")
                doubts.append("The platform's time limit came before all the games were played.")
                continue
            result = series.result()
            needs = series.forfeits[0].accident.needs if series.forfeits else ""
            if result.tally and not check.hidden:
                games[check.id] = check.match, series.played
            doubts += series.doubts(result)
            was_cut_short |= any(each.forfeit and each.forfeit.depends_on_machine for each in series.played)
        results[check.id] = replace(result, follows=_repeated(result, needs, [*earlier, *results.values()]))
    for id, replay in lost_games(game_of(plan), games).items() if games else ():
        if replay.lesson and replay.lesson.call:
            setup, call = _to_paste(replay.lesson.call, plan, submission)
            code = "\n".join(filter(None, (*setup.split("; "), call)))
            replay = replace(replay, lesson=replace(replay.lesson, call=code))
        results[id] = replace(results[id], replay=replay)
    return Matches(results, list(dict.fromkeys(doubts)), was_cut_short)


def play_mended(
    plan: Plan, sandbox: Sandbox, found: Discoveries, before: Matches, failing: Sequence[CheckResult]
) -> tuple[CheckResult, ...]:
    """The matches that still fail once the slips are mended.

    What the others gain, the slips had cost. That is added to the last slip's repair in ``found``.
    """
    assert found.mended
    lost = {id: result for id, result in before.results.items() if not result.passed}
    again = play_matches(plan, sandbox, found.mended.draft.submission, failing, only=lost)
    better = [each for id, each in again.results.items() if each.score > lost[id].score]
    gain = sum(each.score - lost[each.id].score for each in better)
    hidden = sum(each.score - lost[each.id].score for each in better if each.hidden)
    at = max(at for at, repair in enumerate(found.repairs) if repair.kind == "slip")
    slip = found.repairs[at]
    found.repairs[at] = replace(
        slip,
        gain=slip.gain + gain,
        hidden_gain=slip.hidden_gain + (gain if slip.hidden_gain == slip.gain else hidden),
        doubts=(
            *slip.doubts,
            *map(str, as_notes(each for each in again.doubts if each not in before.doubts)),
        ),
    )
    lost |= {each.id: each for each in better}
    return tuple(each for each in lost.values() if not each.passed)


class Series:
    """The games of one match check, played when this is made."""

    def __init__(
        self, check: Check, match: Match, plan: Plan, sandbox: Sandbox, submission: Submission
    ) -> None:
        self._check, self._match, self._plan, self._submission = check, match, plan, submission
        self._game: Game = game_of(plan)
        # Both are started before either is waited for.
        own, other = seat(sandbox, 0), seat(sandbox, 1)
        student = Program(own, plan, self._game, submission)
        opponent = instructors(other, plan, self._game, match.opponent)
        self.played: list[Played] = play_games(
            self._game, (student, opponent), match.games, match.seed, match.board
        )
        self._loader = student.loader
        self.forfeits = [each.forfeit for each in self.played if each.forfeit and each.winner == 1]

    def result(self) -> CheckResult:
        check, levels = self._check, self._match.levels
        defined = self._loader.functions.get(check.function)
        if defined and defined.state in ("stub", "absent") and self.forfeits:
            where = locate(self.forfeits[0].accident.frames, self._loader.sources)
            return replace(_unwritten(check, self._plan), location=where)
        games = tally(self._match.opponent.name, self.played)
        has_passed = next_level(games.percent, levels) is None
        result = replace(
            blank(check, Verdict.PASSED if has_passed else Verdict.WRONG, self._standing(games)),
            score=points_for(games.percent, levels),
            tally=games,
        )
        if self.forfeits:
            return self._with_forfeit(result, self.forfeits[0])
        if has_passed:
            return result
        return replace(result, message=f"{result.message} {self._match.advice}".strip(), falls_short=True)

    def _standing(self, games: Tally) -> str:
        percent = points(games.percent.quantize(Decimal("0.1"), ROUND_DOWN))
        drawn = ", with a draw as half a win" if games.drawn else ""
        sentence = f"It scored {percent}% in {games.games} games against {games.opponent}{drawn}."
        if level := next_level(games.percent, self._match.levels):
            worth = f"{points(level.points)} point{'' if level.points == 1 else 's'}"
            sentence += f" It takes {points(level.least)}% to earn {worth}."
        return sentence

    def _with_forfeit(self, result: CheckResult, forfeit: Forfeit) -> CheckResult:
        accident, sources, count = forfeit.accident, self._loader.sources, len(self.forfeits)
        location = locate(accident.frames, sources)
        is_short = len(forfeit.call) <= MOST_CALL and not self._game.agent
        subject = forfeit.call if is_short else f"{self._check.function}(...)"
        which = "One game was forfeited:" if count == 1 else f"{count} games were forfeited. In the first,"
        message = f"{result.message} {which} {subject} {accident.sentence}"
        if result.passed:
            return replace(result, message=f"{message} See {location}." if location else message)
        setup, call = _to_paste(forfeit.call, self._plan, self._submission)
        # Without a function, a frame only says where to look.
        stack = [frame for frame in accident.frames if frame.function]
        return replace(
            result,
            verdict=accident.verdict,
            message=message,
            counterexample=Counterexample(call, "a legal move", accident.actual, setup),
            location=location,
            traceback=format_traceback(stack, sources),
            printed=forfeit.printed,
            never_ends=accident.kind is CrashKind.ENDLESS,
            misconception=_MISTAKES.get(accident.kind),
            cause="syntax error" if accident.kind is CrashKind.SYNTAX else None,
        )

    def doubts(self, result: CheckResult) -> Iterator[str]:
        check, name = self._check, self._plan.spoken(self._check.function)
        if any(each.forfeit and each.winner == 0 for each in self.played):
            yield f'In "{check.title}", the opponent forfeited a game, so the score may be too high.'
        if result.passed:
            return
        if any(each.depends_on_machine for each in self.forfeits):
            yield (
                f"{name} forfeited at a limit on real time, memory or printing, not on the counted clock. "
                "Another machine might have had its move."
            )
        if may_keep_real_time(self._submission):
            yield f"{name} may rely on a thread or an alarm. Those keep real time, so its games may vary."
        if any(_missed_the_work(each.accident) for each in self.forfeits):
            yield f"{name} forfeited by an error outside the student's code, perhaps in the game's call."
        accidents = [(each.accident, check.hidden) for each in self.forfeits]
        has_caught = any(each.caught_refusal for each in self.forfeits)
        yield from outside_reasons(check.function, accidents, has_caught, self._loader)


def _missed_the_work(accident: Accident) -> bool:
    """Wrong parameters and a missing method are the student's doing, although no line of theirs runs."""
    has_line = any(frame.function for frame in accident.frames)
    is_misfit = accident.actual in ("TypeError", "AttributeError")
    return accident.kind is CrashKind.RAISED and not (has_line or is_misfit or accident.needs)


def _to_paste(call: str, plan: Plan, submission: Submission) -> tuple[str, str]:
    """The referee's call for a move as a student can run it: the lines that it needs, and then itself."""
    timed = rewritten(call, plan.limits.seconds_in_a_match)
    whole = f"agent = {agent}\n{timed}" if (agent := game_of(plan).agent) else timed
    probes = _probes_for(whole, plan)
    setup = (imports_for(whole, plan, submission, {}), probes, COUNTDOWN if timed != call else "")
    return "\n".join(filter(None, setup)), whole


def _probes_for(call: str, plan: Plan) -> str:
    """Students have no probes.py to import, so they are shown the part of it that the call needs."""
    texts = (text for file, text in plan.probes.items() if file.startswith("probes"))
    statements = top_level_names([each for text in texts for each in ast.parse(text).body])
    needed = needed_statements(mentioned_names(ast.parse(call)), statements)
    return "".join(f"{ast.unparse(each)}\n" + "\n" * isinstance(each, DEFINITIONS) for each in needed)[:-1]


def _unwritten(check: Check, plan: Plan) -> CheckResult:
    return blank(check, Verdict.UNWRITTEN, f"{plan.spoken(check.function)} is not written yet.")


def _repeated(result: CheckResult, needs: str, earlier: Sequence[CheckResult]) -> str | None:
    """The check that fails by the same fault, if a student can be sent there.

    ``needs`` is a function that the player called, and that is not written or could not be loaded.
    """
    for each in earlier:
        is_in_view = (result.hidden or not each.hidden) and (result.extra or not each.extra)
        if result.verdict is Verdict.UNWRITTEN:
            is_same = each.function in (result.function, needs.removesuffix("()"))
        else:
            is_same = result.location is not None and each.location == result.location
        if is_in_view and is_same and each.verdict is result.verdict and not each.passed:
            return each.follows or each.id
    return None
