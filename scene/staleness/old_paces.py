"""Finds the pace of bakes and kept shots from before format 6, which did not store it."""

import json
from functools import cache
from typing import Any

from bpy.types import Object, Scene

from ..animation.timeline import frame_rate, time_stretch
from ..base import float32
from ..base.plain_values import digest
from ..pace.baked_pace import pack_steady_pace
from ..properties.record import unpack_channels
from ..properties.scene_settings import time_scale
from ..properties.settings import settings_of
from .bake_inputs import scene_values

# The frame rates that Blender offers, as frames and their base.
_RATES = [(fps, 1.0) for fps in (6, 8, 12, 24, 25, 30, 48, 50, 60, 120, 240)]
_RATES += [(fps, float32.rounded(1.001)) for fps in (24, 30, 60)]
# The values of Time Scale that are likely to have been typed in.
_SCALES = [float32.rounded(count / per) for per, most in ((100, 400), (1000, 99)) for count in range(1, most + 1)]


class OldPaces:
    """Gives the records of one scene's bodies their pace.

    A bake has a checksum of the scene's settings. If they have changed since, the likely ones are tried against that.
    If none fits, the pace is taken to be the present one.
    """

    def __init__(self, scene: Scene) -> None:
        self._scene, self._fps = scene, cache(self._searched)

    def note(self, obj: Object) -> None:
        """Stores the pace with the body's bake and with each of its kept shots, where that is missing."""
        record = settings_of(obj).last_bake
        if record.exists() and record.is_readable() and not record.pace_json:
            subframe = settings_of(obj).subframe
            record.pace_json = self._pace(obj, record.inputs_json, record.channels_json, subframe)
        shots = json.loads(record.kept_shots_json or "[]")
        if missing := [shot for shot in shots if not shot["record"].get("pace_json")]:
            for shot in missing:
                inputs, channels = (shot["record"].get(name, "") for name in ("inputs_json", "channels_json"))
                shot["record"]["pace_json"] = self._pace(obj, inputs, channels, shot["settings"].get("subframe", 0.0))
            record.kept_shots_json = json.dumps(shots)

    def _pace(self, obj: Object, inputs: str, channels: str, subframe: float) -> str:
        scene = self._scene
        start = min((channel.start for channel in unpack_channels(channels).values()), default=scene.frame_start)
        values = {name: value for name, value in scene_values(obj, scene).items() if name != "range"}
        fps = self._fps(json.loads(inputs or "{}").get("scene"), tuple(values.items()))
        return pack_steady_pace(start if start % 1.0 else start + subframe, fps)

    def _searched(self, checksum: int | None, items: tuple[tuple[str, Any], ...]) -> float:
        """Returns the frames in a simulated second that give this checksum, with the scene's other values."""
        scene, values = self._scene, dict(items)
        present = time_scale(scene) or 1.0
        ranged = values | {"range": (scene.frame_start, scene.frame_end, time_stretch(scene))}
        trials = [(values["rate"], scale) for scale in (present, *_SCALES)]
        trials += [(rate, scale) for rate in _RATES for scale in (present, 1.0)]
        for rate, scale in trials if checksum is not None else ():
            if any(digest(each | {"rate": rate, "time_scale": scale}) == checksum for each in (ranged, values)):
                return float(rate[0] / rate[1] / scale)
        return frame_rate(scene) / present
