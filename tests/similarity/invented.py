"""Invented students' code. It is random, so that no two are alike by chance."""

from random import Random

NAMES = ("moves", "value", "best")
GIVEN = '''\
def show(state):
    """Draw the state on the screen, a row on each line."""
    for index, row in enumerate(state):
        print(index + 1, "|" * row, len(state) - index, sum(state[:index]), sep=" ", end="\\n" * 2)
'''


def solution(seed, lines=4):
    random = Random(seed)

    def term():
        return random.choice(["state[{}]", "len(state[{}:])", "total", "max(total, {})"]).format(
            random.randrange(9)
        )

    def line():
        return (
            f"    total = {term()} {random.choice('+-*%')} {term()} if {term()} == {term()} else {term()}\n"
        )

    bodies = ("    total = 0\n" + "".join(line() for _ in range(lines)) + "    return total\n" for _ in NAMES)
    return GIVEN + "".join(f"\ndef {name}(state):\n{body}" for name, body in zip(NAMES, bodies, strict=True))
