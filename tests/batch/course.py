"""A Canvas class on disk, with what a TA does to it."""

import atexit
import csv
import shutil
import tempfile
from functools import cache
from pathlib import Path

from grader import export_grades, grade_batch
from tests.batch.classes import scores
from tests.sites.layouts import write_folder

STYLE = '[manual.style]\ntitle = "Readable code"\npoints = 10\n'


@cache
def extension_of_nim(text):
    """The same text has the same path in every test, so that the plan cache compiles it once."""
    folder = Path(tempfile.mkdtemp(prefix="rubric-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return write_folder(folder, {"own.toml": f'extends = "nim"\n{text}'}) / "own.toml"


class Course:
    def __init__(self, home, **options):
        """The options hold for every run."""
        self.home, self.out, self.options = home, home / "out", options

    def run(self, rubric="nim", **options):
        """A rubric, overrides and marks may be given as their text."""
        if "\n" in rubric:
            rubric = extension_of_nim(rubric)
        for kind in {"overrides", "marks"} & options.keys():
            texts = [options[kind]] if isinstance(options[kind], str) else options[kind]
            files = {f"{kind}-{number}.csv": text for number, text in enumerate(texts, 1)}
            options[kind] = [write_folder(self.home, files) / name for name in files]
        return grade_batch(rubric, self.home / "class", self.out, jobs=1, **self.options | options)

    def hand_in(self, who, files):
        write_folder(self.home / "class", {who + name: text for name, text in files.items()})

    def standing(self, id):
        return scores(self.out)[id]["score"], scores(self.out)[id]["status"]

    def exported(self):
        export_grades(self.out, "canvas", self.home / "upload.csv")
        with (self.home / "upload.csv").open(encoding="utf-8-sig") as file:
            return {row[1] or row[2]: row[-1] for row in list(csv.reader(file))[1:]}
