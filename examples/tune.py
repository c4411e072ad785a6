"""A marble that plays Beethoven's Ode to Joy, on a track that builds itself from a MIDI file.

python examples/tune.py FOLDER [--draft]
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent))
import bpy
import numpy as np

import filming
import staging
from staging import WHITE, add, box, key, set_all

TUNE = Path(__file__).with_name("ode_to_joy.mid")
# The camera goes by the mean of so many plates, and is keyed on every so many.
SMOOTH, STEP = 6, 4


def follow(plates):
    """A camera that sinks with the tune."""
    heights = np.pad([plate.location.z for plate in plates], SMOOTH // 2, "edge")
    heights = np.convolve(heights, np.ones(SMOOTH) / SMOOTH, "valid")
    camera = filming.camera((0.5, -3.6, 0.9), (0, 0, 0), lens=40)
    places = {plate["carom_frame"]: (0.5, -3.6, z + 1) for plate, z in zip(plates, heights, strict=False)}
    key(camera, "location", {frame: places[frame] for frame in [*list(places)[:-2:STEP], max(places)]})


def main(wanted):
    staging.new_scene(last_frame=250)
    wall = box("Wall", (-8, 8), (0.25, 0.3), (-40, 4), (0.03, 0.04, 0.07))
    marble = add("uv_sphere", "Marble", WHITE, rough=0.2, radius=0.04)
    staging.select(marble, wall)
    set_all(marble.carom, enabled=True, mode="ROLL", speed=0, restitution=0.75, use_tracer=True)
    set_all(marble.carom, tracer_color=(0.6, 0.7, 1), tracer_strength=0.6, tracer_length=8, tracer_width=0.4)
    bpy.ops.carom.build_track(filepath=str(TUNE), flash=True, recoil=True)

    plates = sorted(bpy.data.collections["Marble Track"].objects, key=lambda plate: plate["carom_frame"])
    follow(plates)
    filming.sky((0.25, 0.27, 0.33), sun=0)
    filming.light("SUN", 3, rotation=(0.9, 0.35, 0), angle=0.2)
    filming.save(wanted, "tune", round(plates[21]["carom_frame"]) + 2)


if __name__ == "__main__":
    main(filming.arguments(__doc__))
