"""All that the grader knows of games: states, trees, toy games and drawings. ``model/domain.py`` joins it."""
