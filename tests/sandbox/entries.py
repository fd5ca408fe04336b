"""Entry functions that the tests run in the child."""

import json
import sys
from pathlib import Path


def run_code(requests, answers):
    """Run each request as student.py, and answer with its ``result`` or the name of what it raised."""
    names = {"answers": answers, "requests": requests, "Path": Path}
    dumps, loads = json.dumps, json.loads
    for line in requests:
        try:
            exec(compile(loads(line), "student.py", "exec"), names)
            answer = names.pop("result", None)
        except Exception as error:
            answer = f"raised {type(error).__name__}"
        sys.stdout.flush()
        sys.stderr.flush()
        answers.write(dumps(answer).encode() + b"\n")
