"""Playing an assignment's game: the referee, the players, match checks, and a game at the terminal."""
