"""Recoil When Struck: a collider gives way, and nothing else changes."""

from itertools import islice

import bpy
import numpy as np
import pytest

from support import internal
from support.build import add, bake, ball, block, clear, duplicate, gliding, key, refusal, scene, wall_at
from support.outputs import LANDINGS, SPEEDS, bouncer, inventory, vertices_on
from support.playback import about, key_dump, on_frame, show


def recoiling(collider, distance=0.2, length=4):
    surface = collider.carom_collider
    surface.use_recoil, surface.recoil_distance, surface.recoil_length = True, distance, length
    return collider


def offset_on(collider, frame):
    rest = np.array([(collider.matrix_world @ vertex.co)[:] for vertex in collider.data.vertices])
    return (vertices_on(collider, frame) - rest).mean(axis=0)


def is_stale(body):
    return bool(internal("operators.staleness").what_has_changed(bpy.context, body))


def test_it_gives_way_along_the_normal_by_the_impacts_speed_however_it_is_turned_and_scaled():
    body, floor = bouncer()
    floor.rotation_euler, floor.scale = (np.pi, 0, 1), (2, -1, 5)
    bake(body, recoiling(floor))
    for landing, speed in zip(LANDINGS, SPEEDS, strict=True):
        assert offset_on(floor, landing) == about((0, 0, 0))
        assert offset_on(floor, landing + 1) == about((0, 0, -0.2 * speed / 5))
        assert offset_on(floor, landing + 4) == about((0, 0, 0))
    assert max(offset_on(floor, frame)[2] for frame in np.arange(1, 42, 0.25)) < 1e-5


def test_the_usual_distance_is_half_the_radius_and_soft_impacts_are_left_out():
    body, floor = bouncer(min_impact_speed=4)
    bake(body, recoiling(floor, distance=0))
    assert [offset_on(floor, landing + 1)[2] for landing in LANDINGS] == about((-0.125, 0, 0))


def test_an_impact_during_a_recoil_takes_it_up_without_a_jump():
    body, floor = bouncer()
    bake(body, recoiling(floor, length=20))
    heights = np.array([offset_on(floor, frame)[2] for frame in np.arange(12, 60, 0.1)])
    assert heights.max() < 1e-5 and heights.min() == about(-0.2) and heights[-1] == about(0)
    assert np.abs(np.diff(heights)).max() < 2 * 0.2 / 5 * 0.1


def test_a_box_never_moves_into_the_ball_that_rattles_in_it():
    box, body = recoiling(block((0, 0, 0), 1), distance=2, length=30), ball(velocity=(3, 0, 0))
    bake(body, box)
    frames = np.arange(1, body.carom.events()[-1].frame, 0.1)
    offsets = np.array([offset_on(box, frame)[0] for frame in frames])
    places = np.array([on_frame(body, frame)[0] for frame in frames])
    assert np.abs(offsets).max() > 0.1 and np.abs(places - offsets).max() < 0.25 + 1e-4


@pytest.mark.parametrize("detail", ["RENDER", "VIEWPORT"])
@pytest.mark.parametrize("kind", ["still", "moving", "modified", "text"])
def test_a_bake_that_starts_during_a_recoil_has_the_same_keys_and_stays_up_to_date(kind, detail):
    scene().carom.detail = detail
    body, floor = bouncer()
    if kind == "moving":
        gliding(floor, (0, 0, 0.1))
    elif kind == "modified":
        floor.modifiers.new("Subdivision", "SUBSURF")
    elif kind == "text":
        floor = add("Dash", bpy.data.curves.new("Dash", "FONT"), scale=(40, 40, 1), location=(-6, -10, 0))
        floor.data.body = "-"
    late = duplicate(body)
    late.location.y, late.carom.use_scene_range, late.carom.frame_start, late.carom.frame_end = 0.6, False, 14, 50
    bake(body, floor)
    bake(late, floor)
    plain = key_dump(body), key_dump(late)
    recoiling(floor)
    for _ in range(2):
        show(14)
        bake(late, floor)
        bake(body, floor)
        assert floor.modifiers[-1].name == "Carom Recoil" and floor.modifiers[-1].show_viewport
        assert (key_dump(body), key_dump(late)) == plain and not is_stale(body) and not is_stale(late)
    assert internal("scene.probe.animation_probe").AnimationProbe().changes(floor) == (kind == "moving")


@pytest.mark.parametrize("way", ["clear", "switch off"])
def test_it_leaves_the_artists_keys_alone_and_goes_without_a_trace(way):
    body, floor = bouncer()
    key(floor, "location", {1: (0, 0, 0), 30: (1, 0, 0)})
    if way == "switch off":
        bake(body, floor)
    before, keys = inventory(), key_dump(floor)
    bake(body, recoiling(floor))
    made = inventory()
    bake(body, floor)
    assert inventory() == made != before and key_dump(floor) == keys and len(scene().objects) == 2
    if way == "clear":
        clear(body)
    else:
        floor.carom_collider.use_recoil = False
        bake(body, floor)
    assert inventory() == before


def test_the_flash_follows_it_and_both_survive_saving(tmp_path):
    body, floor = bouncer()
    floor.carom_collider.use_flash = True
    bake(body, recoiling(floor))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    show(14)
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    skins = [(each.matrix_world @ each.object.data.vertices[0].co).z for each in instances if each.is_instance]
    assert skins == about([-0.2], 0.002)


def test_a_duplicate_that_is_not_struck_loses_its_recoil():
    wall, body = recoiling(wall_at(1)), ball(velocity=(3, 0, 0))
    bake(body, wall)
    twin = duplicate(wall)
    bake(body, wall)
    assert not twin.modifiers and offset_on(wall, 8) == about((0.2, 0, 0))


def test_the_effects_still_play_after_a_bake_that_is_cancelled_at_any_step():
    body, floor = bouncer()
    floor.carom_collider.use_flash, scene().frame_end = True, 18
    mover = gliding(wall_at(9), (1, 0, 0))
    mover.constraints.new("LIMIT_SCALE")
    bake(body, recoiling(floor), mover)
    layer = bpy.context.view_layer
    selection = internal("scene.probe.selection").Selection(layer, [body], body)
    for count in (1, 3, 6, 12):
        steps = internal("scene.baking.bake").bake(scene(), layer, selection)
        assert len(list(islice(steps, count))) == count
        steps.close()
        assert offset_on(floor, 14) == about((0, 0, -0.2)) and not floor.children[0].hide_viewport


def test_a_recoil_that_is_not_a_number_is_refused():
    assert "Recoil" in refusal(ball(velocity=(3, 0, 0)), recoiling(wall_at(1), distance=float("nan")))
