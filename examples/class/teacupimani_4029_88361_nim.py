class Nim:
    def __init__(self, rows, player=0):
        self.rows = [count for count in rows]
        self.player = player

    def moves(self):
        for row, count in enumerate(self.rows):
            for smaller in range(count):
                yield Nim([smaller if i == row else c for i, c in enumerate(self.rows)], 1 - self.player)

    def isover(self):
        return sorted(self.rows)[-1:] == [1] and self.rows.count(0) == len(self.rows) - 1

    def draw(self):
        return False
