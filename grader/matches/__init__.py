"""Playing an assignment's game at the terminal, with a solution or a submission as the computer."""
