"""A schema as JSON, in the card of a model file."""

from dataclasses import asdict
from typing import Any, get_args

from .features import Feature
from .schema import Schema
from .target import Target

FEATURE_TYPES = {feature_type.kind: feature_type for feature_type in get_args(Feature)}


def serialize_schema(schema: Schema) -> dict[str, Any]:
    features = [{"kind": feature.kind} | asdict(feature) for feature in schema.features]
    return asdict(schema) | {"features": features}


def restore_schema(card: dict[str, Any], format_version: int) -> Schema:
    if format_version == 2:
        card = _migrate_format_2(card)
    features = [FEATURE_TYPES[fields.pop("kind")](**fields) for fields in card["features"]]
    parts: dict[str, Any] = {"features": features, "target": Target(**card["target"])}
    return Schema(**card | parts)


def _migrate_format_2(card: dict[str, Any]) -> dict[str, Any]:
    for fields in card["features"]:
        if "day_first" in fields:
            fields["order"] = "dmy" if fields.pop("day_first") else "mdy"
    names = {"named": "has_header", "sparse": "is_sparse", "comma": "decimal_comma"}
    return {names.get(name, name): value for name, value in card.items() if name != "encoding"}
