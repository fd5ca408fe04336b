"""The route for feedback, by the name that ``--to`` takes."""

from grader.delivery import blackboard, brightspace, canvas, moodle

ROUTES = {
    "canvas": canvas.ROUTE,
    "moodle": moodle.ROUTE,
    "blackboard": blackboard.ROUTE,
    "brightspace": brightspace.ROUTE,
}
