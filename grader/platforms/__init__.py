"""What an instructor uploads to a course platform, and what then runs there.

A platform is one module, named in ``NAMES``. Its ``PLATFORM`` lays the bundle out, and its ``run`` grades
inside the bundle, where there is only the standard library and what ``program`` packs.
"""

NAMES = ("gradescope", "prairielearn", "github", "classroom50", "autolab")
