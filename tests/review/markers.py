"""Markers at the desk: one who fills in the pages' own forms, and the real command."""

import csv
import html
import io
import re
import subprocess
from contextlib import contextmanager

import pytest

from grader.review.app import make_app
from grader.review.desk import Desk
from tests.batch.classes import RIGHT
from tests.command import GRADER

HOSTILE = "<img src=x onerror=alert(1)>"
ONE_ROW = RIGHT["nim.py"].replace("sum(self.rows)", "sum(map(bool, self.rows))")
NO_DRAW = ('"""Nim is never tied."""\n        return False', '"""Nim is never tied."""\n        return True')
SLIP = ("def isover(self) -> bool:", "def isover(self)")

# The test's course was last graded under the rubric STYLE, so a run under that grades only new work.
with_style = pytest.mark.parametrize("course", ["graded_for_style"], indirect=True)
# It also has a team, a student with two mistakes, and one whose slip hides a mistake.
with_more = pytest.mark.parametrize("course", ["graded_with_more"], indirect=True)


class Marker:
    def __init__(self, out, name="Lin"):
        self.client = make_app(Desk(out, name), "token").test_client()

    def get(self, address=""):
        answer = self.client.get(address if address.startswith("/") else f"/token/{address}")
        assert answer.status_code == 200, answer.text
        return answer.text

    def queue(self, query=""):
        """The students' addresses by id."""
        rows = re.findall(r'<th scope="row"><a href="([^"]+)">.*?<small class="soft">(\w+)<', self.get(query))
        return {id: html.unescape(address) for address, id in rows}

    def student(self, id):
        return self.queue(f"?find={id}")[id].partition("?")[0]

    def form(self, address, mark):
        """Loads a page, and returns a function that sends its form with this text in it."""
        page = self.get(address)
        form = next(form for form in re.findall(r"<form .*?</form>", page, re.DOTALL) if mark in form)
        filled = re.findall(r'<input [^>]*?name="([\w-]+)"[^>]*? value="(.*?)"', form)
        filled += re.findall(r'<textarea [^>]*?name="([\w-]+)"[^>]*>\n(.*?)</textarea>', form, re.DOTALL)
        hidden = {name: html.unescape(value) for name, value in filled}
        hidden["assignment"] = re.search(r'data-assignment="(.*?)"', page)[1]
        action = html.unescape(re.search(r'action="(.*?)"', form)[1])

        def send(status=200, **fields):
            answer = self.client.post(action, data=hidden | fields)
            assert answer.status_code == status, answer.text
            return answer.json

        return send

    def act(self, id, form, status=200, **fields):
        return self.form(self.student(id), f'id="{form}"')(status, **fields)["said"]

    def undo(self, status=200):
        return self.form("", "/undo")(status)["said"]

    def redo(self, status=200):
        return self.form("", "/redo")(status)["said"]

    def field(self, address, label):
        """The name of the field with this label."""
        return re.search(f'name="([\\w-]+)"[^>]*aria-label="{label}"', self.get(address))[1]

    def share(self, status=200, form="shares", **typed):
        """The keywords are the fields' labels, with underscores for spaces."""
        fields = {self.field("markers", label.replace("_", " ")): text for label, text in typed.items()}
        return self.form("markers", f'id="{form}"')(status, **fields)["said"]

    def bring(self, sheet, status=200, **fields):
        """Imports a sheet, as their own unless the fields say otherwise."""
        file = (io.BytesIO(sheet.encode()), "marks.csv")
        return self.form("markers", 'id="import"')(status, sheet=file, **fields or {"mine": ""})["said"]

    def regrade(self, id, old, new):
        """Edits a copy, and returns the address of its result."""
        address = self.student(id) + "/edit"
        found = re.findall(
            r'<textarea [^>]*?name="([\w-]+)"[^>]*>\n(.*?)</textarea>', self.get(address), re.DOTALL
        )
        texts = {name: html.unescape(text) for name, text in found}
        assert any(old in text for text in texts.values())
        return self.form(address, 'id="files"')(
            **{name: text.replace(old, new) for name, text in texts.items()}
        )["go"]


def filled_in(sheet, id, **cells):
    rows = list(csv.DictReader(io.StringIO(sheet.lstrip("\ufeff"))))
    text = io.StringIO()
    writer = csv.DictWriter(text, rows[0].keys())
    writer.writeheader()
    writer.writerows(row | cells if row["id"] == id else row for row in rows)
    return text.getvalue()


def press(page, *steps):
    """A step is a key, or a list with text to type."""
    for step in steps:
        page.keyboard.insert_text(*step) if isinstance(step, list) else page.keyboard.press(step)
        page.wait_for_selector("body:not([aria-busy])")


def click(page, words):
    """The link or the button with these words."""
    page.locator("a, button").filter(has_text=words).first.click()
    page.wait_for_selector("body:not([aria-busy])")


def open_student(page, name):
    page.goto("/".join(page.url.split("/")[:4]) + f"/?find={name}")
    press(page, "j")


@contextmanager
def desk_process(out):
    command = [*GRADER, "review", out, "--marker", "Lin"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, next(line.strip() for line in process.stdout if "http://" in line)
        finally:
            process.kill()
