class Nim:
    def __init__(self, rows, player=0):
        self.rows = rows
        self.player = player

    def moves(self):
        states = []
        for r in range(len(self.rows)):
            for take in range(1, self.rows[r]):
                new_rows = list(self.rows)
                new_rows[r] -= take
                states.append(Nim(new_rows, (self.player + 1) % 2))
        return states

    def isover(self):
        total = 0
        for row in self.rows:
            total += row
        return total == 1

    def draw(self):
        return False
