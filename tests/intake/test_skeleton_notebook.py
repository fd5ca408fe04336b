import json
import subprocess
import sys

from grader.model.plan import Plan
from grader.model.submission import Outline, Wanted
from grader.selfcheck.notebook import skeleton_notebook


def test_the_cells_run_in_order_without_their_imports_of_each_other():
    skeleton = {
        "a.py": "import math, b\nfrom b import (\n    one,\n    one as unit,\n)\n"
        "total = b.one + one + unit + math.floor(1)\n",
        "b.py": "one = 1\n\n\ndef later():\n    from a import total\n    return total\n",
    }
    plan = Plan("x", "X", Outline((Wanted("total", "a.py"),), skeleton), (), {}, {}, {})
    cells = json.loads(skeleton_notebook(plan, "Text"))["cells"]
    code = "\n".join("".join(cell["source"]) for cell in cells[1:])
    assert subprocess.check_output([sys.executable, "-c", code + "\nprint(later())"], text=True) == "4\n"
