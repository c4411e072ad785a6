"""The preview shows what Bake will write, follows every change, and changes nothing."""

import bpy
import numpy as np
import pytest

import checkout
from support import internal
from support.build import (
    add,
    bake,
    ball,
    block,
    choose,
    collection,
    curves,
    gliding,
    ground,
    key,
    launch,
    primitive,
    scene,
    terrain,
    wall_at,
)
from support.playback import about, frames_shown, on_frame, scene_dump, show
from support.previewing import finished, live, one_slice, picture
from support.rebound import WALL_X, rebounder


def ricochet():
    room = [block((0, 0, 0), 5), primitive("monkey"), primitive("torus", location=(1, 1, -1.5))]
    return [ball((2, 2, 2), (-41, -33, -27), 0.2)], room


def rolling():
    return [ball((1, 0, 1), (0, 2, 0), 0.2, mode="ROLL")], [terrain(4, 20, lambda x, y: 0.1 * (x * x + y * y))]


def paddle():
    bat = block((0, 0, 0), (3, 3, 0.2))
    key(bat, "rotation_euler", {1: (0, 0, 0), 20.4: (0.3, 0.1, 0), 49: (0, 0, 1)}, "BEZIER")
    bat.hide_viewport = True
    colliders = collection("Colliders", bat, block((0, 0, 0), 6))
    late = {"use_scene_range": False, "frame_start": 7, "frame_end": 49}
    settings = {"collider_source": "COLLECTION", "collider_collection": colliders, **late}
    return [ball((0.3, 0.2, 2), (1, 0, -19), **settings)], []


def meeting():
    return [ball((0, 0, 0), (9, 1, 0)), ball((1.5, 0.3, 0)), ball((-1, 1, 0), (0, -5, 1))], [block((0, 0, 0), 4)]


def following():
    body = ball(mode="FOLLOW")
    key(body, "location", {1: (0, 0, 0), 25: (2, 1, 0), 49: (0, 2, 0)}, "BEZIER")
    return [body], [wall_at(1)]


def knocked():
    ledge = block((3, 0, 6), (0.5, 4, 4))
    bpy.ops.rigidbody.object_add()
    return [ball(velocity=(2.5, 0, 0))], [ledge]


SCENES = [ricochet, rolling, paddle, meeting, following, knocked]


def agrees_with_a_bake(bodies, colliders):
    shown = [picture(body) for body in bodies]
    bake(*bodies, *colliders)
    for body, drawn in zip(bodies, shown, strict=True):
        impacts = body.carom.events()
        assert drawn.contacts == about(np.reshape([event.location for event in impacts], (-1, 3)), 1e-6)
        assert drawn.normals == about(np.reshape([event.normal for event in impacts], (-1, 3)), 1e-6)
        tolerance = 0.02 if body.carom.mode == "ROLL" else 1e-3
        assert drawn.ticks == about([on_frame(body, frame) for frame in drawn.tick_frames], tolerance)
        assert drawn.end == about(on_frame(body, 49), tolerance) and len(drawn.ticks) > 20
    return True


@pytest.mark.parametrize("build", SCENES)
def test_it_shows_what_bake_writes_also_from_its_caches(build):
    bodies, colliders = build()
    choose(*bodies, *colliders)
    show(30)
    for _ in range(2):
        assert agrees_with_a_bake(bodies, colliders)
        bodies[0].carom.speed *= 1.1
        bodies[0].carom.margin += 0.01


@pytest.mark.parametrize("build", SCENES)
def test_between_slices_the_scene_is_as_the_user_left_it(build):
    bodies, colliders = build()
    lamp = gliding(add("Lamp"), (1, 0, 0))
    bake(*bodies, *colliders)
    whole = picture(bodies[0])
    bpy.context.window_manager.carom_preview = False
    bpy.context.window_manager.carom_preview = True
    slices = 0
    while slices == 0 or not live().Live.preview.is_done:
        if slices % 20 == 0:
            scene().frame_set(3 + slices % 7)
            lamp.delta_location.y = 5
            before = scene_dump()
        one_slice()
        slices += 1
        assert scene_dump() == before and lamp.delta_location.y == 5
    assert slices > 2 and np.array_equal(picture(bodies[0]).line, whole.line)


def edit_mesh(wall):
    for vertex in wall.data.vertices:
        vertex.co.x += 0.5
    wall.data.update()


def edit_in_edit_mode(wall):
    choose(wall)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.transform.translate(value=(0.5, 0, 0))


def set_solidify(wall):
    wall.modifiers.new("Thick", "SOLIDIFY").thickness, wall.modifiers[0].offset = 1, 0


CHANGES = {
    "speed": (lambda body, wall: setattr(body.carom, "speed", 4), -6),
    "radius": (lambda body, wall: setattr(body.carom, "radius", 0.75), -3),
    "start": (lambda body, wall: setattr(body, "location", (-1, 0, 0)), -1),
    "turned": (lambda body, wall: setattr(body, "rotation_euler", (0, 0, np.pi)), -4),
    "range": (lambda body, wall: setattr(scene(), "frame_end", 37), -1),
    "rate": (lambda body, wall: setattr(scene().render, "fps", 48), 0),
    "moved": (lambda body, wall: setattr(wall, "location", (WALL_X + 0.5, 0, 0)), -1),
    "parent": (lambda body, wall: setattr(wall.parent, "location", (0.5, 0, 0)), -1),
    "edited": (lambda body, wall: edit_mesh(wall), -1),
    "edit mode": (lambda body, wall: edit_in_edit_mode(wall), -1),
    "modifier": (lambda body, wall: set_solidify(wall), -3),
    "bounce": (lambda body, wall: setattr(wall.carom_collider, "bounce", 0.5), -0.5),
    "keyed": (lambda body, wall: gliding(wall, (9, 0, 0)), 4),
    "hidden": (lambda body, wall: wall.hide_set(True), 4),
    "deleted": (lambda body, wall: bpy.data.objects.remove(wall), 4),
    "added": (lambda body, wall: wall_at(0.75), -3),
}


@pytest.mark.parametrize("name", CHANGES)
def test_it_follows_a_change(name):
    body, wall = rebounder(collider_source="VISIBLE", direction_space="LOCAL"), wall_at(WALL_X)
    wall.parent = add("Parent")
    choose(body)
    assert picture(body).end == about((-2, 0, 0))
    change, end = CHANGES[name]
    change(body, wall)
    assert picture(body).end == about((end, 0, 0))


def test_it_follows_a_hidden_collider_an_instance_and_a_key():
    body, wall, holder = rebounder(collider_source="COLLECTION"), wall_at(WALL_X), add("Instance")
    holder.instance_type, holder.instance_collection = "COLLECTION", collection("Kit", wall, linked=False)
    body.carom.collider_collection = collection("Colliders", holder)
    choose(body)
    for is_hidden, end in ((False, -1), (True, 0)):
        holder.hide_viewport = is_hidden
        picture(body)
        wall.location.x += 0.5
        assert picture(body).end == about((end, 0, 0))
    key(holder, "location", {1: (0, 0, 0), 49: (0, 1, 0)})
    assert picture(body).end == about((0, 0, 0))
    curves(holder)[0].keyframe_points[1].co.y = 20
    assert picture(body).end == about((4, 0, 0))


def test_a_baked_body_moved_without_a_key_goes_back_with_the_frame():
    body, wall = rebounder(), wall_at(WALL_X)
    bake(body, wall)
    body.location.x = -1
    assert picture(body).end == about((-1, 0, 0))
    show(5)
    assert picture(body).end == about((-2, 0, 0))


def test_it_stays_while_only_a_collider_is_selected_and_goes_with_the_selection():
    body, wall = rebounder(), wall_at(WALL_X)
    choose(body, wall)
    shown = picture(body)
    choose(wall)
    assert picture(body) is shown
    wall.location.x += 0.5
    assert picture(body).end == about((-1, 0, 0))
    wall.select_set(False)
    assert not finished().pictures


def test_it_builds_no_tree_twice_and_reads_nothing_for_a_new_launch(monkeypatch):
    land, crate = terrain(9, 100, lambda x, y: 0.2 * np.sin(x)), gliding(block((2, 0, 0), 1), (0, 0.1, 0))
    body, post = ball((0, 0, 1), (1, 0, -1)), block((1.5, 0, 1), 0.5)
    choose(body, land, crate, post)
    picture(body)
    built, tree = [], internal("physics.geometry.patches").CandidateTree
    monkeypatch.setattr(
        internal("physics.geometry.patches"), "CandidateTree", lambda *a: built.append(len(a[1])) or tree(*a)
    )
    with frames_shown() as frames:
        body.carom.direction = (1, 0.1, -1)
        body.update_tag()
        shown = picture(body)
        assert not frames and picture(body) is shown
        body.location.y = post.location.y = 0.1
        assert picture(body) is not shown and max(built, default=0) <= 12 and set(frames) <= {1}


def test_it_visits_no_other_frame_unless_something_that_it_reads_is_animated():
    body, wall = launch(primitive("cube", size=0.5), (2, 0, 0), use_squash=True, use_pulse=True), wall_at(WALL_X)
    gliding(add("Elsewhere"), (1, 0, 0))
    bake(body, wall)
    show(13)
    before = scene_dump()
    with frames_shown() as frames:
        assert picture(body).end == about((-2, 0, 0)) and not frames and scene_dump() == before
    key(body, "scale", {1: (3, 3, 3), 13: (1, 1, 1)})
    assert picture(body).end == about((-3, 0, 0))


def test_failures_are_marked():
    body, floor, press = ball((0, 0, 0.25), (0.5, 0, 0)), ground(), gliding(ground(1.5), (0, 0, -1))
    choose(body, floor, press)
    ((place, text),) = picture(body).failures
    assert place == about((0.5, 0, 0.25), 0.01) and text == "Crushed at frame 25" and picture(body).fails.any()
    choose(body, block((0, 0, 0.25), 0.3))
    assert "no room" in finished().refusal and picture(body).failures[0][0] == about((0, 0, 0.25))
    choose(body, floor)
    body.constraints.new("LIMIT_LOCATION")
    assert "constraint" in finished().refusal and picture(body).failures
    body.constraints.clear()
    assert not finished().refusal and not picture(body).failures and not picture(body).fails.any()


def test_a_long_path_shows_its_beginning_first():
    body = ball(velocity=(3000, 0, 0))
    choose(body, block((0, 0, 0), 2))
    whole, body.carom.speed = picture(body), 3001
    part = one_slice().pictures[body.session_uid]
    assert part.end is None and 0 < part.impact_count < whole.impact_count


def test_a_finished_path_stays_finished_wherever_a_slice_ends():
    bodies, colliders = meeting()
    choose(*bodies, *colliders)
    bpy.context.window_manager.carom_preview = True
    while not (preview := one_slice()).is_done:
        preview._slices = 0  # so that every slice shows what there is so far
    assert [bool(preview.pictures[body.session_uid].end) for body in bodies] == [True] * 3


def test_too_many_bodies_are_refused(monkeypatch):
    monkeypatch.setattr(internal("scene.preview.preview"), "MOST_PREVIEWED_BODIES", 2)
    choose(*(ball((0, number, 0)) for number in range(3)))
    assert "Select fewer" in finished().refusal and not finished().pictures


def test_it_outlives_undo_and_a_load_in_the_middle_of_its_work(tmp_path):
    choose(rebounder(), gliding(wall_at(WALL_X), (0, 1, 0)))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.ed.undo_push()
    for interrupt in (bpy.ops.ed.undo, lambda: bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))):
        bpy.data.objects["Wall"].location.x = 3
        bpy.ops.ed.undo_push()
        bpy.context.window_manager.carom_preview = True
        for _ in range(9):
            assert not one_slice().is_done
        interrupt()
        assert bpy.context.window_manager.carom_preview and picture(bpy.data.objects["Ball"]).end == about((-2, 0, 0))


def registered():
    kinds = [getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers) if name.endswith(("_pre", "_post"))]
    handlers = [h for kind in kinds for h in kind if checkout.MODULE in h.__module__ and "attach" not in h.__module__]
    return bool(handlers), bpy.app.timers.is_registered(live()._tick), bool(internal("ui.viewport.overlay")._handles)


@pytest.mark.parametrize("by_disabling", [False, True])
def test_switched_off_nothing_of_it_is_left(by_disabling):
    choose(rebounder(), gliding(wall_at(WALL_X), (0, 1, 0)))
    assert registered() == (False,) * 3
    bpy.context.window_manager.carom_preview = True
    assert not one_slice().is_done and registered() == (True,) * 3
    if by_disabling:
        checkout.disable()
        checkout.enable()
    else:
        bpy.context.window_manager.carom_preview = False
    assert registered() == (False,) * 3 and not bpy.context.window_manager.carom_preview
