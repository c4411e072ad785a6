"""How long the preview takes to update a shot of 50 impacts on 100,000 triangles, and how that compares with a bake.

python benchmarks/preview.py
"""

import importlib
import statistics
import time

import bpy

from stage import RADIUS, checkout, new_bowl, selected

IMPACTS, ROUNDS = 50, 21


def seconds_to_update(live, ball):
    """With the arrays that go to the GPU."""
    started = time.perf_counter()
    live.advance(bpy.context.scene, bpy.context.view_layer, 60.0)
    picture = live.Live.preview.pictures[ball.session_uid]
    importlib.import_module(f"{checkout.MODULE}.ui.viewport.overlay").parts_of(picture)
    assert live.Live.preview.is_done and picture.impact_count == IMPACTS
    return time.perf_counter() - started


def main():
    new_bowl(100_000)
    bpy.context.scene.frame_end = 3000
    bpy.ops.mesh.primitive_cube_add(location=(3, 0, 1))
    crate = bpy.context.object
    bpy.ops.object.select_all(action="SELECT")
    ball = bpy.context.view_layer.objects.active = selected(bpy.data.objects.new("Ball", None))
    settings, ball.location = ball.carom, (-4, 2, 5)
    settings.enabled, settings.radius, settings.use_gravity, settings.max_bounces = True, RADIUS, True, IMPACTS
    settings.speed = 3
    started = time.perf_counter()
    bpy.ops.carom.bake()
    baking = time.perf_counter() - started
    live, bpy.context.window_manager.carom_preview = importlib.import_module(f"{checkout.MODULE}.operators.live"), True
    print(f"A bake: {baking * 1e3:.0f} ms. The first preview: {seconds_to_update(live, ball) * 1e3:.0f} ms")
    for name, vector in (
        ("the direction", settings.direction),
        ("the body", ball.location),
        ("a crate", crate.location),
    ):
        times = []
        for _ in range(ROUNDS):
            vector.y += 0.05
            times.append(seconds_to_update(live, ball))
        median = statistics.median(times)
        print(
            f"Changing {name}: {median * 1e3:.1f} ms (longest {max(times) * 1e3:.0f}), {median / baking:.2f} of a bake"
        )


if __name__ == "__main__":
    main()
