"""The table of course sites. To add one, write a module with a ``SITE`` and list it here."""

from grader.sites import blackboard, brightspace, canvas, gradescope, moodle

# By the name that ``--to`` takes and a results folder remembers. A download is tried on each in this order,
# except that those with loose names come last.
SITES = {
    "gradescope": gradescope.SITE,
    "canvas": canvas.SITE,
    "moodle": moodle.SITE,
    "blackboard": blackboard.SITE,
    "brightspace": brightspace.SITE,
}

GRADEBOOKS = {name: site.gradebook for name, site in SITES.items() if site.gradebook and site.feedback}
ROUTES = {name: site.feedback for name, site in SITES.items() if site.gradebook and site.feedback}
