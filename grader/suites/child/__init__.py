"""The side that runs beside the student's code: one test, under real pytest."""
