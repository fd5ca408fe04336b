import copy


class Nim:
    def __init__(self, rows, player=0):
        self.rows = copy.copy(rows)
        self.player = player

    def moves(self):
        other = 1 if self.player == 0 else 0
        out = []
        for index, size in enumerate(self.rows):
            while size > 1:
                size -= 1
                board = list(self.rows)
                board[index] = size
                out.append(Nim(board, other))
        return out

    def isover(self):
        if sum(self.rows) == 1:
            return True
        return False

    def draw(self):
        return False
