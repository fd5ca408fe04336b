"""Writing Jupyter notebooks."""

import json
from collections.abc import Iterable
from typing import Any

Cell = dict[str, Any]

_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def code_cell(source: str, **metadata: Any) -> Cell:
    return {
        "cell_type": "code",
        "source": source,
        "metadata": metadata,
        "outputs": [],
        "execution_count": None,
    }


def notebook(cells: Iterable[Cell]) -> str:
    numbered = [{**cell, "id": f"cell-{number}"} for number, cell in enumerate(cells)]
    return json.dumps(
        {"nbformat": 4, "nbformat_minor": 5, "metadata": {"kernelspec": _KERNEL}, "cells": numbered}
    )
