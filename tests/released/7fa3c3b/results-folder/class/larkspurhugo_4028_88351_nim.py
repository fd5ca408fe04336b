class Nim:
    def __init__(self, rows, player=0):
        self.rows = list(rows)
        self.player = player

    def moves(self):
        found = []
        for i, n in enumerate(self.rows):
            for k in range(1, n + 1):
                rows = self.rows.copy()
                rows[i] -= k
                found.append(Nim(rows, 1 - self.player))
        return found

    def isover(self)
        return sum(self.rows) == 1

    def draw(self):
        return False
