"""Build Track for notes of uneven rhythm: how long it takes with its bake and its sound, and how true the bake is."""

import sys
from pathlib import Path

import bpy
import numpy as np

import stage

sys.path[:0] = [str(Path(__file__).resolve().parents[1] / folder) for folder in ("tests", "tests/music")]
SEEDS = 3
RESTS = (0.125, 0.25, 0.25, 0.375, 0.5, 0.5, 0.75, 1) * 3 + (3,)


def main(count):
    stage.new_scene(1)
    from tracks import marble, midi_file, uneven

    from support.build import block, choose

    cases = {
        "Flat": ({}, {}, list),
        "In 3D": ({}, {"track_space": "SPACE"}, list),
        "With rests of 3 s": ({"gaps": RESTS}, {}, list),
        "With air drag": ({}, {"drag": 0.13}, list),
        "In a shaft 1 m wide": ({}, {}, lambda: [block((0, 0, -400), (1, 1, 804))]),
    }
    rows = []
    for name, (rhythm, settings, scenery) in cases.items():
        found = []
        for seed in range(SEEDS):
            stage.new_scene(1)
            ball, times = marble(use_sound=bpy.app.build_options.audaspace, **settings), uneven(count, seed, **rhythm)
            ball.carom.tune_filepath = midi_file(times)
            choose(ball, *scenery())
            build, bake = stage.timed(bpy.ops.carom.build_track), stage.timed(bpy.ops.carom.bake)
            struck = (np.array([event.frame for event in ball.carom.events()]) - 1) / 24
            found.append((build, bake, 1000 * np.abs(struck - times).max()))
        build, bake, error = np.max(found, axis=0)
        rows.append(f"| {name} | {build:.1f} s | {bake:.1f} s | {error:.3f} ms |")
    print(f"| {count} notes | Build Track | A later bake | Furthest from its note |", "|---" * 4 + "|", *rows, sep="\n")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 500)
