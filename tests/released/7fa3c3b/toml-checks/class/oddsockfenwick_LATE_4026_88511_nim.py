class Nim:
    def __init__(self, rows, player=0):
        self.rows = rows[:]
        self.player = player

    def take(self, row, number):
        after = Nim(self.rows, 1 - self.player)
        after.rows[row] -= number
        return after

    def moves(self):
        return [self.take(row, n + 1) for row, size in enumerate(self.rows) for n in range(size)]

    def isover(self):
        # the game is over when we are down to the last row
        return len([size for size in self.rows if size > 0]) == 1

    def draw(self):
        return False
