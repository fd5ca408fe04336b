class Nim:
    def __init__(self, rows, player=0):
        self.rows = tuple(rows)
        self.player = player

    def moves(self):
        if self.isover():
            return []
        options = []
        for position, amount in enumerate(self.rows):
            for remaining in reversed(range(amount)):
                rows = list(self.rows)
                rows[position] = remaining
                options.append(Nim(rows, int(not self.player)))
        return options

    def isover(self):
        return sum(self.rows) == 1

    def draw(self):
        return False
