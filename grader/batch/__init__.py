"""Grading a class: ``run.grade_batch`` fills a results folder, and ``export.export_grades`` reads it."""
