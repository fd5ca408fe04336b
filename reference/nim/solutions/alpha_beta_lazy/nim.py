"""Alpha-beta over a lazily cached tree, with 1 and 0 for True and False."""


class Nim:
    def __init__(self, rows: list[int], player: int = 0) -> None:
        self.rows = list(rows)
        self.player = player

    def moves(self) -> list["Nim"]:
        boards = [
            [*self.rows[:i], left, *self.rows[i + 1 :]]
            for i, row in enumerate(self.rows)
            for left in range(row)
        ]
        # The biggest bites first, which prunes more.
        return [Nim(board, 1 - self.player) for board in sorted(boards, key=sum)]

    def isover(self) -> int:
        return 1 if sum(self.rows) == 1 else 0

    def draw(self) -> int:
        return 0
