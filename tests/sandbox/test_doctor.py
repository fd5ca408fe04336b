import pytest
from click.testing import CliRunner

from grader.cli import cli
from grader.errors import GraderError
from grader.sandbox.sandbox import Sandbox
from tests.command import grader_process
from tests.sandbox.helpers import ENTRY


def doctor(*arguments):
    done = grader_process("doctor", *arguments)
    assert done.returncode == 0, done.stderr
    return {section.split(":")[0]: section for section in done.stdout.split("\n\n")}


@pytest.mark.parametrize("confinement", ["auto", "wasm"])
def test_each_protection_that_is_listed_stops_its_attempts(confinement):
    sections = doctor("--confinement", confinement)
    assert sections["limits"].count(", at line ") == 2
    with Sandbox(confinement, entry=ENTRY) as sandbox:
        for name in sandbox.protections:
            head, _, *attempts = sections[name].split("\n")
            assert head == f"{name}: holds"
            assert attempts
            assert all("stopped (" in attempt for attempt in attempts)


def test_what_is_missing_is_named_with_its_reason():
    sections = doctor("--confinement", "plain")
    assert sections["limits"].count("stopped (") == 5
    assert sections["network"].split("\n") == [
        "network: missing",
        "  confinement is set to plain",
        "    connect to this machine   succeeded",
    ]


def test_a_protection_that_is_listed_and_does_not_hold_is_an_error(monkeypatch):
    held = Sandbox.protections.fget
    monkeypatch.setattr(Sandbox, "protections", property(lambda sandbox: (*held(sandbox), "network")))
    monkeypatch.setattr(Sandbox, "missing", {})
    result = CliRunner().invoke(cli, ["doctor", "--confinement", "off"])
    assert "network: BROKEN" in result.output
    assert isinstance(result.exception, GraderError)
