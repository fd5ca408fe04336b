"""The side that runs beside the student's code. It observes and never judges. Standard library only."""
