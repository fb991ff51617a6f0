"""Each section of the plan as its dataclass."""

import json
from dataclasses import fields, is_dataclass
from typing import get_args

import pytest

from balance_lab.plan.career import CareerSettings
from balance_lab.plan.choices import ChoiceSettings
from balance_lab.plan.distributions import Distribution
from balance_lab.plan.drift import DriftSettings
from balance_lab.plan.dungeons import DungeonKind
from balance_lab.plan.matchups import MatchupSettings
from balance_lab.plan.players import Platform
from balance_lab.plan.population import PopulationSettings
from balance_lab.plan.sections import EngineSettings, GateSettings, KnobSettings, Mode
from balance_lab.plan.targets import WrittenTarget
from balance_lab.plan.validation import SCHEMAS

KINDS = {
    "career": CareerSettings,
    "distribution": Distribution,
    "drift": DriftSettings,
    "dungeon": DungeonKind,
    "engine": EngineSettings,
    "gate": GateSettings,
    "knob": KnobSettings,
    "matchups": MatchupSettings,
    "choices": ChoiceSettings,
    "mode": Mode,
    "platform": Platform,
    "population": PopulationSettings,
    "target": WrittenTarget,
}


def keys_without_a_field(schema, kind):
    while "properties" not in schema:
        schema = schema.get("items") or schema["additionalProperties"]
    types = {one.name.rstrip("_"): one.type for one in fields(kind)}
    for key, inner in schema["properties"].items():
        if key not in types:
            yield key
            continue
        for part in filter(is_dataclass, (types[key], *get_args(types[key]))):
            yield from keys_without_a_field(inner, part)


@pytest.mark.parametrize("section", KINDS)
def test_every_key_that_a_schema_allows_has_a_field(section):
    schema = json.loads((SCHEMAS / f"{section}.json").read_bytes())
    assert not list(keys_without_a_field(schema, KINDS[section]))


def test_the_gate_is_lenient_unless_the_plan_says_otherwise(lab_of):
    gate = lab_of("").plan.gate
    assert (gate.strict, gate.allow_notices) == (False, ())
    gate = lab_of('[gate]\nstrict = true\nallow_notices = ["REAL_CLOCK"]').plan.gate
    assert (gate.strict, gate.allow_notices) == (True, ("REAL_CLOCK",))


def test_a_misspelt_notice_is_refused_with_a_suggestion(refusal):
    error = refusal('[gate]\nallow_notices = ["REAL_CLOK"]')
    assert 'balance_lab.toml:2: gate.allow_notices[0] cannot be "REAL_CLOK"' in error
    assert "Did you mean 'REAL_CLOCK'?" in error


def test_an_empty_career_is_not_an_absent_one(lab_of):
    assert lab_of("").plan.career is None
    assert lab_of("[career]").plan.career.careers == 300
