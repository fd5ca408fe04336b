"""Running the ``grader`` command. Both ways give its exit status and what it printed."""

import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from grader.cli import main

GRADER = [sys.executable, "-m", "grader"]


def grader(*arguments, cwd=".", keys=""):
    """In this process, since a new one spends longer on its imports than most commands take."""
    command = ["grader", *map(str, arguments)]
    with pytest.MonkeyPatch.context() as patch, CliRunner().isolation(keys) as (stdout, stderr, _):
        patch.chdir(cwd)
        patch.setattr(sys, "argv", command)
        with pytest.raises(SystemExit) as ended:
            main()
        sys.stdout.flush()
        sys.stderr.flush()
        printed = (stream.getvalue().decode() for stream in (stdout, stderr))
        return subprocess.CompletedProcess(command, ended.value.code or 0, *printed)


def grader_process(*arguments, cwd=".", **environment):
    """As a user starts it. Each command is run this way at least once."""
    command = [*GRADER, *map(str, arguments)]
    return subprocess.run(
        command, cwd=cwd, env=os.environ | environment, capture_output=True, encoding="utf-8"
    )
