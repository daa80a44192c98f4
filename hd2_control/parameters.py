"""Declare a parameter once. Validation, ROS declarations, search spaces and docs derive from it."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator
from pydantic.fields import FieldInfo


class Parameters(BaseModel):
    """A group of parameters. It is immutable and refuses unknown names and non-finite numbers."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @field_validator("*", mode="before")
    @classmethod
    def _forgive_spelling_only(cls, value: Any, info: ValidationInfo) -> Any:
        annotation = cls.model_fields[str(info.field_name)].annotation
        if isinstance(value, bool) and annotation in (int, float):
            raise ValueError("expected a number")
        return value.strip().lower() if isinstance(value, str) and annotation is not str else value

    @classmethod
    def search_ranges(cls) -> dict[str, tuple[float, float]]:
        """The parameters that tuning changes, with their bounds."""
        ranges = {name: notes(field).get("search") for name, field in cls.model_fields.items()}
        return {name: bounds for name, bounds in ranges.items() if bounds}


def parameter(
    default: Any,
    unit: str,
    description: str,
    allowed: tuple[float, float] | None = None,
    search: tuple[float, float] | None = None,
) -> Any:
    """Declare a field of `Parameters`. Ranges include their ends."""
    low, high = allowed or (None, None)
    extra: dict[str, Any] = {"unit": unit, "allowed": allowed, "search": search}
    return Field(default, description=description, ge=low, le=high, json_schema_extra=extra)


def with_default(group: type[Parameters], name: str, default: Any) -> Any:
    """Declare an inherited parameter again, changing only its default."""
    field = group.model_fields[name]
    extra = notes(field)
    return parameter(
        default, extra["unit"], str(field.description), extra["allowed"], extra["search"]
    )


def notes(field: FieldInfo) -> dict[str, Any]:
    """The `unit`, `allowed` and `search` that `parameter` stored."""
    return dict(field.json_schema_extra) if isinstance(field.json_schema_extra, dict) else {}


def flatten(nested: dict[Any, Any], prefix: str = "") -> dict[str, Any]:
    """{"a": {"b": 1}} to {"a.b": 1}, which is how ROS names parameters."""
    flat: dict[str, Any] = {}
    for name, value in nested.items():
        if isinstance(value, dict):
            flat |= flatten(value, f"{prefix}{name}.")
        else:
            flat[f"{prefix}{name}"] = value
    return flat


def nest(flat: dict[str, Any]) -> dict[str, Any]:
    """The inverse of `flatten`, for names with at most one dot."""
    nested: dict[str, Any] = {}
    for dotted, value in flat.items():
        group, dot, name = dotted.partition(".")
        (nested.setdefault(group, {}) if dot else nested)[name or group] = value
    return nested
