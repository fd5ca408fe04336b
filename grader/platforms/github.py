"""GitHub: a student's repository, which is the handout with a workflow that runs its self-check."""

from grader.platforms.platform import INSTALL_PYTEST, BundleParts, Platform

_MINUTES = 15
_VERSION = "VERSION"
_LAST_STEP = "      - name: Run the checks"

_WORKFLOW = f"""\
name: Check

on:
  push:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{{{ github.workflow }}}}-${{{{ github.ref }}}}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: {_MINUTES}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "{_VERSION}"
{_LAST_STEP}
        run: python check.pyz --report=github
"""


def _files(parts: BundleParts) -> dict[str, bytes]:
    install = (
        f"      - name: Install pytest\n        run: {INSTALL_PYTEST}\n" if parts.plan.needs_pytest else ""
    )
    workflow = _WORKFLOW.replace(_LAST_STEP, install + _LAST_STEP).replace(_VERSION, parts.python)
    files = {**parts.handout, ".github/workflows/check.yml": workflow.encode()}
    # A template may have these already.
    for name, lines in (
        (".gitignore", b"__pycache__/\n.pytest_cache/\n*-submission.zip\n"),
        (".gitattributes", b"*.pyz binary\n"),
    ):
        files[name] = (files.get(name, b"") + b"\n" + lines).lstrip()
    return files


def _advice(parts: BundleParts) -> list[str]:
    return ["Push the folder as a template repository. Each push to a copy runs the checks."]


PLATFORM = Platform("GitHub", _files, _advice, _MINUTES * 60, "3.12", is_public=True)
