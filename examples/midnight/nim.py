# An invented student's work, right but for one misconception.


class Nim:
    def __init__(self, rows, player=0):
        self.rows = rows
        self.player = player

    def moves(self):
        result = []
        for i in range(len(self.rows)):
            for left in range(self.rows[i]):
                rows = self.rows[:]
                rows[i] = left
                result.append(Nim(rows, 1 - self.player))
        return result

    def isover(self):
        rows_left = [row for row in self.rows if row > 0]
        return len(rows_left) == 1

    def draw(self):
        return False
