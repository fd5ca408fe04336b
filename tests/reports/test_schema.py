import json
from dataclasses import replace
from decimal import Decimal
from importlib.resources import files

import pytest
from jsonschema import Draft202012Validator

from grader.model.result import Adjustment, Status, Verdict
from grader.model.result_json import to_data
from tests.reports.samples import ADJUSTED, BROKEN, MIXED, PERFECT, REVIEW, UNREADABLE

SCHEMA = json.loads(files("grader.model").joinpath("result.schema.json").read_text(encoding="utf-8"))
VALIDATOR = Draft202012Validator(SCHEMA)
RESCUED = replace(
    BROKEN, score=Decimal(80), adjustments=(Adjustment("override", Decimal(80), "read by staff"),)
)


def closed(schema):
    """The same schema, refusing any field that it does not describe."""
    definitions = {name: {**part, "additionalProperties": False} for name, part in schema["$defs"].items()}
    return {**schema, "additionalProperties": False, "$defs": definitions}


@pytest.mark.parametrize("result", [MIXED, PERFECT, REVIEW, UNREADABLE, BROKEN, ADJUSTED, RESCUED])
def test_the_schema_describes_every_field_of_a_result(result):
    Draft202012Validator(closed(SCHEMA)).validate(to_data(result))


def test_the_schema_lists_every_status_and_verdict():
    Draft202012Validator.check_schema(SCHEMA)
    assert SCHEMA["properties"]["status"]["enum"] == [status.value for status in Status]
    assert SCHEMA["$defs"]["check"]["properties"]["verdict"]["enum"] == [verdict.value for verdict in Verdict]


def test_a_later_version_may_add_fields():
    data = to_data(MIXED)
    data["seconds"] = data["checks"][0]["seconds"] = 1
    assert VALIDATOR.is_valid(data)


@pytest.mark.parametrize(
    ("result", "change"),
    [(BROKEN, {"score": 0}), (MIXED, {"score": None}), (MIXED, {"score": "88"}), (MIXED, {"checks": [{}]})],
)
def test_the_schema_refuses_what_a_result_never_holds(result, change):
    assert not VALIDATOR.is_valid({**to_data(result), **change})
