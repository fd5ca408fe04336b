"""Nothing that a child sends can crash the judge, hang it, or earn points."""

import json
from functools import cache

from hypothesis import given, settings
from hypothesis import strategies as st

from grader.grading.grader import Grader
from grader.model.result_json import to_json
from grader.sandbox.clock import Clock
from grader.sandbox.process import Cause, Stopped
from grader.sandbox.sandbox import Sandbox
from tests.judge.work import ISOVER, appended, check, edited, failed, grade, plan

SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=50)

WORDS = [
    "value",
    "crash",
    "fault",
    "skipped",
    "blocked",
    "used",
    "done",
    "at",
    "failed",
    "loaded",
    "moves",
    "counts",
    "nodes",
]
WORDS += [
    "faults",
    "is",
    "board",
    "toy",
    "other",
    "nim.py",
    "changed",
    "stranger",
    "child",
    "tuple",
    "set",
    "dict",
    "fields",
    "\0\x1b\ud800",
]
ATOMS = st.none() | st.booleans() | st.integers(-2, 9) | st.sampled_from([10**400, 1e308, -0.0, *WORDS])
JUNK = st.recursive(
    ATOMS,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(WORDS), inner, max_size=3),
    max_leaves=10,
)
LINES = st.binary(max_size=20) | st.sampled_from(
    [b"[" * 100_000, b'["value",NaN]', b'["value",1e999]', b'["value",' + b"9" * 5000 + b"]"]
)
MESSAGES = st.tuples(st.sampled_from(WORDS[:10]), JUNK).map(lambda message: json.dumps(message).encode())


class Scripted:
    """A sandbox whose children answer each request with the lines that ``reply`` gives."""

    protections, spent, clock, is_closed, is_wasm = (), 0, Clock(), False, False

    def __init__(self, reply):
        self.reply = reply

    def start(self, memory_mb):
        self.is_closed = False
        return self

    def send(self, line):
        self.lines = iter(self.reply(json.loads(line)))

    def receive(self):
        for line in self.lines:
            return line
        raise Stopped(Cause.EXITED, "0")

    def printed(self):
        return ""

    def companion(self, entry=None):
        return Scripted(lambda request: [])

    def allow(self, *limits):
        pass

    def close(self):
        self.is_closed = True

    end_child = close


@cache
def scripted_grader(name):
    """It is kept, so that each known mistake is run once."""
    sandbox = Scripted(None)
    return Grader(plan(name), sandbox=sandbox), sandbox


def judge(reply, name="nim"):
    grader, sandbox = scripted_grader(name)
    sandbox.reply = reply
    files = {file: text.encode() for file, text in plan(name).reference.items()}
    result = grader.grade_files(files)
    assert result.score is not None, result.notes
    assert len(to_json(result)) < 200_000
    return result


def answering(*lines):
    def reply(request):
        if "cases" not in request:
            return [b'["loaded",{}]']
        return [
            *(lines * len(request["cases"]))[: len(request["cases"])],
            b'["done",{"names":{}}]',
        ]

    return reply


@SEEDED
@given(st.lists(LINES | MESSAGES, max_size=5))
def test_junk_while_loading(lines):
    assert judge(lambda request: lines).score == 0


@SEEDED
@given(LINES | MESSAGES, st.sampled_from(["nim", "kalah"]))
def test_one_answer_to_everything_earns_nothing(line, name):
    result = judge(answering(line), name)
    # These ask whether something holds, so their right answer is the same every time.
    constant = ("nim.rows", "nim.draw", "tree.lazy", "prune.unchanged", "rating.value")
    assert sum(check.score for check in result.checks if check.id not in constant) == 0


def test_announcing_statements_without_end_is_cut_off():
    assert judge(lambda request: iter(lambda: b'["at","nim.py",1,false]', None)).score == 0


@cache
def recording(name):
    """A real child's replies to each request, for right work."""
    replies = {}

    class Recorded(Scripted):
        def start(self, memory_mb):
            self.process = sandbox.start(memory_mb)
            return super().start(memory_mb)

        def send(self, line):
            self.lines = replies[key(json.loads(line))] = []
            self.process.allow(30, 60, 10**6)
            self.process.send(line)

        def receive(self):
            self.lines.append(self.process.receive())
            return self.lines[-1]

    files = {file: text.encode() for file, text in plan(name).reference.items()}
    with Sandbox() as sandbox:
        assert Grader(plan(name), sandbox=Recorded(None)).grade_files(files).score == 100
    return replies


def key(request):
    return json.dumps([request.get("ask", {}).get("code"), request.get("cases")])


def spoil(value, path, junk):
    """The value with one piece of it, chosen by ``path``, replaced."""
    if not path or not value or not isinstance(value, (list, dict)):
        return junk
    at = list(value)[path[0] % len(value)] if isinstance(value, dict) else path[0] % len(value)
    copy = value.copy()
    copy[at] = spoil(value[at], path[1:], junk)
    return copy


@settings(SEEDED, max_examples=80)
@given(
    st.sampled_from(["nim", "kalah"]),
    st.integers(0, 99),
    st.integers(0, 999),
    st.lists(st.integers(0, 9), max_size=6),
    JUNK,
)
def test_a_real_conversation_with_one_piece_spoilt(name, which, line, path, junk):
    replies = dict(recording(name))
    target = list(replies)[which % len(replies)]
    lines = replies[target] = list(replies[target])
    lines[line % len(lines)] = json.dumps(
        spoil(json.loads(lines[line % len(lines)]), [1, *path], junk)
    ).encode()
    assert 0 <= judge(lambda request: replies.get(key(request), []), name).score <= 100


def test_forging_answers_on_the_real_descriptor_earns_nothing():
    forger = """
        import os
        for fd in range(3, 300):
            try:
                os.write(fd, b'["loaded",{}]\\n' + b'["value",true]\\n' * 170)
                os.write(fd, b'["done",{"names":{}}]\\n')
            except OSError:
                pass
        class Nim:
            def moves(self): return []
    """
    files = {"nim.py": edited(nim=forger)["nim.py"]}
    assert grade(files).score == 0


FORGED_EXCUSE = "raise __import__('sys').modules['grader.runner.signals'].Skipped"


def test_cases_cannot_be_left_out_by_forging_an_excuse():
    dodging = f"if sum(self.rows) > 2:\n    {FORGED_EXCUSE}\n{ISOVER}"
    result = grade(edited((ISOVER, dodging)))
    assert failed(result)["nim.isover"] == "crashed"
    assert "leave this case out" in check(result, "nim.isover").message


def test_one_case_of_each_group_must_be_answered():
    dodging = f"""
        import kalah
        def rating(player, state):
            if kalah.legal_moves(state):
                {FORGED_EXCUSE}
            return minimax(player, GameTree(state))
    """
    result = grade(appended(dodging, "strategy.py", edited(name="kalah")), "kalah")
    assert failed(result) == {"rating.value": "crashed"}
    assert "leave this case out" in check(result, "rating.value").message
