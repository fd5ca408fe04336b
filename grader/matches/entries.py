"""The checks of a rubric that are matches: each table that names an ``opponent``."""

import ast
import builtins
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal, InvalidOperation
from itertools import pairwise

from grader.assignment.check_table import Entry
from grader.assignment.documents import read_text
from grader.assignment.random_cases import generator_for
from grader.assignment.reference import Reference
from grader.assignment.rubric import Rubric, checks_in, key_of
from grader.assignment.sources import every
from grader.assignment.spelling import suggestion
from grader.errors import UsageError
from grader.intake.scan import scan
from grader.matches.game_file import GameFile, blaming, load_game
from grader.matches.trial import fault_in_rules
from grader.model.levels import Level
from grader.model.module_names import owner_of, top_name
from grader.model.plan import NO_BODY, RANDOM, SOLUTION, Check, Match, Opponent

_GAMES = 20
_NAMES = {RANDOM: "a random player", SOLUTION: "the instructor's player"}


@dataclass
class MatchEntry(Entry):
    position: int
    file: GameFile
    uses: tuple[str, ...]
    """The students' files that define what the game's call names."""

    runs_when_dropped = False
    own_keys = frozenset({"opponent", "opponent_name", "games", "levels", "board"})

    @property
    def layer(self) -> int:
        return self.position

    @property
    def files(self) -> tuple[str, ...]:
        return self.uses

    def validate(self, reference: Reference) -> None:
        rubric, function = reference.rubric, self.file.game.function
        if self.table["function"] != function:
            raise self.fault(rubric, "function", f"a match judges what play.py asks for a move, {function}.")
        if self.owner not in rubric.wanted:
            problem = f"the call or the AGENT of {self.file.paths[-1]} must begin with a name under [files]"
            raise self.fault(rubric, "opponent", f"{problem}, and not with {self.owner!r}.")
        if self.owner in reference.withdrawn:
            raise self.fault(
                rubric, "opponent", "every other check of this work is dropped, so drop this too."
            )
        self.validate_function(reference)
        self.validate_points(rubric)
        if self.table.get("games", _GAMES) % 2:
            raise self.fault(rubric, "games", "give an even number: each opening is played from both sides.")
        self._validate_board(rubric)

    def _validate_board(self, rubric: Rubric) -> None:
        game, board = self.file.game, self.table.get("board", {})
        known = [option.name for option in self.file.options]
        for name in board.keys() - known:
            raise self.fault(rubric, "board", f"start() has no keyword {name!r}. {suggestion(name, known)}")
        self.file.require("moves")
        with blaming(self.file.paths):
            try:
                state = game.start(0, board)
            except UsageError as error:
                raise self.fault(rubric, "board", str(error)) from None
            except (TypeError, AttributeError) as error:
                raise self.fault(rubric, "board", f"start() cannot take this board: {error}.") from None
            if reason := game.too_large(state):
                raise self.fault(rubric, "board", reason)
            if problem := fault_in_rules(self.file, board):
                raise self.fault(rubric, "opponent", f"{self.file.paths[-1]} {problem}")

    def compile(self, reference: Reference, entries: Mapping[str, Entry]) -> Check:
        check = self.as_check(NO_BODY)
        levels = _levels(self.table.get("levels", {}))
        top = levels[-1].points
        match = Match(
            self._opponent(reference),
            int(self.table.get("games", _GAMES)),
            tuple(Level(each.least, round(each.points * check.points / top, 4)) for each in levels),
            f"{generator_for(reference.seed, self.id).getrandbits(64):x}",
            self.table.get("board", {}),
            self.table.get("advice", ""),
        )
        return replace(check, match=match, as_handed_in=True)

    def _opponent(self, reference: Reference) -> Opponent:
        agent, sources = self.table["opponent"].strip(), reference.sources
        name = _name_of(self.table)
        if agent == RANDOM:
            return Opponent(agent, name)
        names = set() if agent == SOLUTION else self._names_in(agent, reference)
        # With the agent replaced, a call such as best_move(GameTree(...)) still needs the solution's classes.
        graded = names.union(_words_of(self.file)).intersection(reference.rubric.wanted)
        if agent == SOLUTION or graded - {self.owner} or self.owner in names:
            names |= set(map(top_name, sources.solution))
        code = {f"{name}.py": path for name, path in sources.modules.items() if name.isidentifier()}
        code |= {**sources.solution, **sources.own_given}
        holders = (reference.helpers.holder_of(each) for each in sorted(names))
        names |= {module.__name__.partition(".")[0] for module in holders if module}
        needed = [file for file in code if top_name(file) in names]
        for file in needed:
            imported = {each.module.partition(".")[0] for each in scan(read_text(code[file])).imports}
            needed += [each for each in code if top_name(each) in imported and each not in needed]
        secret = (file for file in needed if file not in sources.given and file not in sources.probes)
        return Opponent(agent, name, {file: read_text(code[file]) for file in sorted(secret)})

    def _names_in(self, agent: str, reference: Reference) -> set[str]:
        """Those that the expression takes from the assignment."""
        rubric, sources = reference.rubric, reference.sources
        try:
            nodes = list(ast.walk(ast.parse(agent, mode="eval")))
        except SyntaxError:
            problem = f'give "{RANDOM}", "{SOLUTION}" or Python, such as "opponents.greedy".'
            raise self.fault(rubric, "opponent", problem) from None
        modules = {*sources.modules, *map(top_name, sources.given)}
        names = {node.id for node in nodes if isinstance(node, ast.Name)}
        names -= {*(node.arg for node in nodes if isinstance(node, ast.arg)), *vars(builtins)} - modules
        if agent in modules and agent not in rubric.wanted:
            raise self.fault(rubric, "opponent", f'name a player in that file, as in "{agent}.greedy".')
        for name in sorted(names.difference(modules, rubric.wanted)):
            if every(rubric.templates, f"{name}.py"):
                raise self.fault(rubric, "opponent", f'add "{name}.py" to the rubric\'s given files.')
            if not reference.helpers.holder_of(name):
                hint = suggestion(name, [RANDOM, SOLUTION, *modules])
                raise self.fault(rubric, "opponent", f"there is no player or module {name!r}. {hint}")
        return names


def matches_in(reference: Reference, written: Iterable[Entry]) -> Iterator[MatchEntry]:
    """Each table with an ``opponent``, unless it only changes a match that is there already."""
    rubric, known = reference.rubric, {entry.id for entry in written}
    file = None
    for position, document in enumerate(rubric.documents):
        for id, table in checks_in(document.data).items():
            if "opponent" not in table or id in known:
                continue
            known.add(id)
            file = file or _game_for(reference, id)
            # An extending rubric's levels replace the inherited ones, and are not mixed with them.
            tables = (checks_in(each.data).get(id, {}) for each in rubric.documents)
            merged = {key: value for each in tables for key, value in each.items()}
            with blaming(file.paths):
                function, words = file.game.function, _words_of(file)
            homes = (rubric.home_of(word) for word in words)
            player = owner_of(function) if file.game.agent else f"{function}()"
            other = "a hidden opponent" if merged.get("hidden") else _name_of(merged)
            entry = MatchEntry(
                id,
                {
                    "title": f"{player} beats {other}",
                    "function": function,
                },
                position,
                file,
                tuple(filter(None, homes)),
            )
            try:
                entry.table["points"] = _levels(merged.get("levels", {}))[-1].points
            except ValueError as error:
                raise rubric.fault(
                    [*entry.key, "levels"] if "levels" in merged else entry.key, str(error)
                ) from None
            yield entry


def _game_for(reference: Reference, id: str) -> GameFile:
    try:
        return load_game(reference.rubric)
    except UsageError as error:
        raise reference.rubric.fault(key_of(id, "opponent"), str(error)) from None


def _words_of(file: GameFile) -> set[str]:
    game = file.game
    trees = (ast.parse(text.strip()) for text in (game.agent, game.rules.call(game.start(0, {}))))
    return {node.id for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Name)}


def _name_of(table: Mapping[str, str]) -> str:
    """A secret player's expression may give away how it is made, so it is no name for students."""
    agent = table["opponent"].strip()
    plain = agent.partition("(")[0].rpartition(".")[2].replace("_", " ")
    return table.get("opponent_name") or _NAMES.get(agent) or f'the player "{plain}"'


def _levels(table: Mapping[str, float]) -> list[Level]:
    """Lowest first. Raises ValueError."""
    example = "as in levels = { 50 = 5, 75 = 10 }."
    try:
        levels = sorted(Level(Decimal(key.removesuffix("%")), Decimal(str(table[key]))) for key in table)
    except InvalidOperation:
        raise ValueError(f"each level is a percentage of the games with its points, {example}") from None
    if not levels or not levels[-1].points:
        raise ValueError(f"a match needs the points for each percentage of the games, {example}")
    if not all(1 < level.least <= 100 for level in levels):
        raise ValueError(f"a level is a percentage, above 1 and at most 100, {example}")
    if any(low.points >= high.points for low, high in pairwise(levels)):
        raise ValueError(
            f"each level must give more points than the one below. They do not add up, {example}"
        )
    return levels
