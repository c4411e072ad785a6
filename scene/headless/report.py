"""The JSON report of a command. Pipelines read it: new fields may come, but any other change needs a new version."""

import json
import tomllib
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object, Scene

from ..baking.bake import Summary
from ..base.atomic_write import replacing
from ..inputs.planning import clock_of
from ..properties.settings import settings_of

# The version of the report's format. Raise it when a field is removed, or changes its meaning.
REPORT_VERSION = 1


def _carom_version() -> str:
    manifest = Path(__file__).parents[2] / "blender_manifest.toml"
    if not manifest.is_file():  # installed by pip
        return metadata.version("carom")
    return str(tomllib.loads(manifest.read_text(encoding="utf-8"))["version"])


@dataclass
class Report:
    """The report's content. Each field is a key of the JSON object."""

    version: int = REPORT_VERSION
    status: str = "running"
    error: dict[str, str] | None = None
    carom: str = field(default_factory=_carom_version)
    blender: str = field(default_factory=lambda: ".".join(map(str, bpy.app.version)))
    input: str | None = None
    output: str | None = None  # once it is saved
    exports: list[str] = field(default_factory=list)  # once they are written
    scene: str | None = None
    impacts: int = 0
    keys: int = 0
    warnings: list[str] = field(default_factory=list)
    seconds: dict[str, float] = field(default_factory=dict)
    bodies: list[dict[str, Any]] = field(default_factory=list)

    def add_bake(self, summary: Summary, scene: Scene) -> None:
        """Adds a bake's totals, warnings and timings, and an entry for each of its bodies."""
        self.impacts, self.keys = summary.impacts, summary.keys
        self.warnings += summary.warnings
        self.seconds |= summary.seconds
        # Only local objects are baked, and their names are unique.
        local = {obj.name: obj for obj in scene.objects if not obj.library}
        self.bodies = [_describe(local[name], scene) for name in summary.bodies]

    def fail(self, kind: str, message: str) -> None:
        self.status, self.error = "failed", {"kind": kind, "message": message}

    def write(self, path: Path) -> None:
        with replacing(path) as partial:
            partial.write_text(json.dumps(vars(self), indent=1) + "\n", encoding="ascii")


def _describe(body: Object, scene: Scene) -> dict[str, Any]:
    settings, clock = settings_of(body), clock_of(body, scene)
    record = settings.last_bake
    return {
        "name": body.name,
        "mode": settings.mode,
        "collider_source": settings.collider_source,
        "frame_start": clock.start,
        "frame_end": clock.end,
        "outcome": record.outcome,
        "outcome_frame": record.outcome_frame,
        "impacts": record.impact_count,
        "crossings": record.crossing_count,
        "keys": record.key_count,
        "warnings": record.warnings(),
    }
