from typing import Literal, NotRequired, TypedDict

import jsonschema
import pytest

from balance_lab.results import strict_json
from balance_lab.results.schema import SCHEMAS, shipped_schema
from tools.schemas import result_types, schema_for


class Row(TypedDict):
    rate: float | None
    note: NotRequired[str]


class Sample(TypedDict):
    rule: Literal["search", "signoff"]
    rows: dict[str, list[Row]]


def test_the_shipped_schemas_are_current():
    generated = {name: schema_for(kind) for name, kind in result_types().items()}
    shipped = {path.stem: shipped_schema(path.stem) for path in SCHEMAS.glob("*.json")}
    assert {"error", "meta"} <= shipped.keys()
    assert shipped == generated, "run: python -m tools.schemas"


@pytest.mark.parametrize(
    ("rule", "row", "valid"),
    [
        ("search", {"rate": None}, True),
        ("search", {"rate": 1, "note": "", "added_later": 1}, True),
        ("other", {"rate": 1}, False),
        ("search", {"note": ""}, False),
        ("search", {"rate": "1"}, False),
    ],
)
def test_a_schema_accepts_what_its_type_does(rule, row, valid):
    validator = jsonschema.Draft202012Validator(schema_for(Sample))
    assert validator.is_valid({"rule": rule, "rows": {"a": [row]}}) is valid


def test_a_type_that_json_cannot_hold_is_refused():
    class Bad(TypedDict):
        counts: dict[int, int]

    with pytest.raises(TypeError, match="not a JSON type"):
        schema_for(Bad)


def test_json_is_strict_and_ascii():
    text = strict_json.dumps({"é": [float("nan"), (float("-inf"), 0.1)]})
    assert "".join(text.split()) == '{"\\u00e9":[null,[null,0.1]]}'
