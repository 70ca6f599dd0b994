"""The features that the files features.toml declare, and the SQL that follows from them."""

import re
from typing import Any, NamedTuple

HEADING_SECTIONS = "text", "mention", "scattered", "candidate", "label"  # in the order of a candidate's vector
_PLACEHOLDER = re.compile(r"\{\{ (\w+) (\w+) \}\}")


class Feature(NamedTuple):
    name: str
    sql: str
    default: float = 0
    weight: float = 0


class Features:
    def __init__(self, declared: dict[str, Any]) -> None:
        self._declared = declared
        self.hidden_units: int = declared["hidden_units"]

    def section(self, name: str) -> list[Feature]:
        return [Feature(feature, **entry) for feature, entry in self._declared[name].items()]

    def of_headings(self) -> list[Feature]:
        return [feature for name in HEADING_SECTIONS for feature in self.section(name)]

    def fill_in(self, script: str) -> str:
        """Replaces {{ features SECTION }}, {{ defaults SECTION }}, {{ weights SECTION }} and {{ units VECTOR }}."""
        writers = {"features": self._vector, "defaults": self._defaults, "weights": self._weights, "units": self._units}
        return _PLACEHOLDER.sub(lambda found: writers[found[1]](found[2]), script)

    def _vector(self, section: str) -> str:
        lines = (f"\n        coalesce(({f.sql})::float8, {f.default}) /* {f.name} */" for f in self.section(section))
        return f"ARRAY[{','.join(lines)}]::vector"

    def _defaults(self, section: str) -> str:
        return f"'{[feature.default for feature in self.section(section)]}'::vector"

    def _weights(self, section: str) -> str:
        return f"'{[feature.weight for feature in self.section(section)]}'::vector"

    def _units(self, vector: str) -> str:
        return ", ".join(f"least({vector} <#> units[{unit}], 0)" for unit in range(1, self.hidden_units + 1))
