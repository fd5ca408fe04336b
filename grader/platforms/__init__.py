"""What an instructor uploads to a course platform, and what then runs there.

A platform is one module, named in ``NAMES``. Its ``PLATFORM`` lays the bundle out, and its ``run`` grades
inside the bundle, where there is only the standard library and what ``program`` packs.

Write its report format first, in ``grader.reports``. That too may import only the standard library, and
must call ``result.for_student()`` if students will read it.
"""

NAMES = ("gradescope", "prairielearn", "github", "classroom50", "autolab")
