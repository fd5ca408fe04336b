"""Index loops, prints, if/else for a bool, and a main guard: a first course's plain style."""


class Nim:
    def __init__(self, rows: list[int], player: int = 0) -> None:
        self.rows = rows
        self.player = player

    def moves(self) -> list["Nim"]:
        print("finding moves for", self.rows)
        if self.player == 0:  # noqa: SIM108
            other = 1
        else:
            other = 0
        result = []
        for i in range(len(self.rows)):
            for j in range(self.rows[i]):
                new_rows = self.rows[:]
                new_rows[i] = j
                result.append(Nim(new_rows, other))
        return result

    def isover(self) -> bool:
        total = 0
        for row in self.rows:
            total = total + row
        if total == 1:  # noqa: SIM103
            return True
        return False

    def draw(self) -> bool:
        return False
