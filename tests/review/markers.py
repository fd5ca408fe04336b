"""Markers at the desk: one who fills in the pages' own forms, and the real command."""

import html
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

# The test's course was last graded under the rubric STYLE, so a run under that grades only new work.
with_style = pytest.mark.parametrize("course", ["graded_for_style"], indirect=True)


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
        return self.queue("?view=all")[id].partition("?")[0]

    def form(self, address, mark):
        """Loads a page, and returns a function that sends its form with this text in it."""
        page = self.get(address)
        form = next(form for form in re.findall(r"<form .*?</form>", page, re.DOTALL) if mark in form)
        hidden = dict(re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', form))
        hidden["assignment"] = re.search(r'data-assignment="(.*?)"', page)[1]
        action = html.unescape(re.search(r'action="(.*?)"', form)[1])

        def send(status=200, **fields):
            answer = self.client.post(action, data=hidden | fields)
            assert answer.status_code == status, answer.text
            return answer.json

        return send

    def act(self, id, form, status=200, **fields):
        return self.form(self.student(id), f'id="{form}"')(status, **fields)["said"]

    def undo(self):
        return self.form("", "/undo")()["said"]


@contextmanager
def desk_process(out):
    command = [*GRADER, "review", out, "--marker", "Lin"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, next(line.strip() for line in process.stdout if "http://" in line)
        finally:
            process.kill()
