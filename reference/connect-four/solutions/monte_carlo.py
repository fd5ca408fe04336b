"""It plays by Monte Carlo tree search, and so has no evaluate. Its search() tries moves in a random order."""

import math
import random


def search(board, depth, evaluate, alpha=-math.inf, beta=math.inf):
    if depth == 0 or board.is_over():
        return evaluate(board, board.player)
    columns = board.legal_moves()
    random.shuffle(columns)
    best = -math.inf
    for column in columns:
        best = max(best, -search(board.play(column), depth - 1, evaluate, -beta, -max(alpha, best)))
        if best > beta:
            break
    return best


class Node:
    def __init__(self, board):
        self.board = board
        self.untried = [] if board.is_over() else board.legal_moves()
        self.children = {}
        self.visits = 0
        self.wins = 0  # of the player who moved to this board

    def promise(self, child):
        return child.wins / child.visits + math.sqrt(2 * math.log(self.visits) / child.visits)


def explore(root):
    path = [node := root]
    while node.children and not node.untried:
        path.append(node := max(node.children.values(), key=node.promise))
    if node.untried:
        column = node.untried.pop(random.randrange(len(node.untried)))
        node.children[column] = Node(node.board.play(column))
        path.append(node.children[column])
    board = path[-1].board
    while not board.is_over():
        board = board.play(random.choice(board.legal_moves()))
    for node in path:
        node.visits += 1
        node.wins += 0.5 if board.winner() is None else board.winner() != node.board.player


def choose_move(board, time_left):
    root = Node(board)
    while time_left() > 0.01 and root.visits < 800:
        explore(root)
    return max(root.children, key=lambda column: root.children[column].visits)
