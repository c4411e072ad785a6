"""An emission as instances on one object."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from support import internal
from support.build import (
    add,
    bake,
    ball,
    block,
    collection,
    duplicate,
    gliding,
    key,
    launch,
    primitive,
    refusal,
    scene,
    wall_at,
)
from support.emitting import emit, pellet, refused, shown_instances, shown_objects
from support.judge import distance_to, pierces, triangles_of
from support.outputs import LANDINGS, bouncer
from support.playback import about, show
from support.processes import run_in_blender

VARIED = {"count": 12, "spread": 1.2, "speed_variation": 0.4, "size_variation": 0.5, "launch_frames": 12}


def obstacles():
    return block((0, 0, 0), 3), primitive("ico_sphere", subdivisions=1, radius=0.6, location=(0.9, 0, -0.6))


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"mode": "SLIDE", "use_auto_radius": False, "radius": 0.2, "margin": 0.05},
        {"use_gravity": True, "bounciness": 0.7, "face_path": True},
        {"mode": "ROLL", "shape": "SPHERE", "spin": (3, 0, 9)},
    ],
    ids=["reflect", "slide", "facing", "roll"],
)
@pytest.mark.parametrize("rotation_mode", ["XYZ", "QUATERNION"])
def test_instances_play_as_the_objects_do(settings, rotation_mode):
    colliders, source, middle = obstacles(), pellet(**settings), (0.05, 0, 0.02, 1)
    source.data.transform(Matrix.Translation(middle[:3]))
    source.rotation_euler, source.scale = (0.3, 0.2, 1), (1, 0.7, -1.2)
    source.rotation_mode = rotation_mode
    frames = [0, 1, 13, 31, 42, 43, *np.random.default_rng(1).uniform(1, 42, 30)]
    bodies = emit(source, *colliders, lifetime=30, **VARIED)
    expected = [shown_objects(bodies, frame) for frame in frames]
    (instancer,) = emit(source, instances=True)
    assert len(scene().objects) == 4 and len(bpy.data.objects) == 5 and not bpy.data.actions
    for frame, wanted in zip(frames, expected, strict=True):
        shown = shown_instances(instancer, frame)
        assert shown @ middle == about(wanted @ middle, 1e-3) and shown[:, :3, :3] == about(wanted[:, :3, :3], 0.015)


def test_instances_meet_moving_colliders_and_each_other_as_the_objects_do():
    source, room, paddle = pellet(), block((0, 0, 0), 3), gliding(block((1, -1, 0), (0.1, 1, 1)), (0, 1, 0))
    bodies = emit(source, room, paddle, collide=True, **VARIED | {"spread": 0.6})
    assert {"Pellet", paddle.name} <= {event.other.split()[0] for body in bodies for event in body.carom.events()}
    expected = shown_objects(bodies, 48.3)
    assert shown_instances(emit(source, instances=True)[0], 48.3) == about(expected, 1e-3)


@pytest.mark.parametrize(("start", "speed"), [(1, 6), (1, 400), (-30, 30), (100_000, 60), (1_000_000, 60)])
def test_they_keep_the_promise_at_any_sub_frame(start, speed):
    colliders = obstacles()
    source = pellet((speed, 0, 0), use_gravity=True, use_scene_range=False, frame_start=start, frame_end=start + 30)
    (instancer,) = emit(source, *colliders, count=5, spread=1, instances=True)
    triangles = triangles_of(*colliders)
    changes = np.unique([item.value for item in instancer.data.attributes["carom_from"].data]).astype(np.float32)[1:40]
    frames = [*changes, *np.nextafter(changes, np.float32(-np.inf)), *np.linspace(start, start + 30, 41)]
    for frame in frames:
        centres = shown_instances(instancer, float(frame))[:, :3, 3]
        assert len(centres) == 5 and np.abs(centres).max() <= 1.401
        assert all(distance_to(centre, triangles) >= 0.099 for centre in centres)
        assert all(pierces(centre, np.array((0.9, 0.01, -0.6)), triangles) for centre in centres)


def test_late_in_the_timeline_they_are_where_the_closed_form_says():
    source = pellet(use_scene_range=False, frame_start=500_000, frame_end=500_048)
    (instancer,) = emit(source, wall_at(2), count=1, spread=0, instances=True)
    for elapsed in np.arange(7, 8.5, 1 / 32):
        x = 1.9 - abs(elapsed / 4 - 1.9)
        assert shown_instances(instancer, 500_000 + elapsed)[0, :3, 3] == about((x, 0, 0), 2e-5)


def test_a_shot_from_far_away_does_not_sink_into_its_wall():
    source = pellet((6000, 0, 0), location=(-5999.9, 0, 0), use_auto_radius=False, radius=0.01)
    (instancer,) = emit(source, wall_at(0.11), count=1, spread=0, instances=True)
    places = [shown_instances(instancer, 25 + step * 2.0**-19)[0, 0, 3] for step in range(-8, 9)]
    assert 0.099 < max(places) <= 0.1001


def test_they_go_by_time_stretching_and_can_show_all_the_time():
    scene().render.frame_map_new = 200
    (instancer,) = emit(pellet(), count=2, spread=0, launch_frames=11, lifetime=12, instances=True, hide=False)
    for frame, places in ((-50, (0, 0)), (20, (2.25, 0.75)), (900, (3, 3))):
        assert shown_instances(instancer, frame)[:, 0, 3] == about(places)


def test_an_instance_keeps_its_identity_while_others_come_and_go():
    (instancer,) = emit(pellet(), lifetime=8, instances=True, **VARIED)
    sizes = {}
    for frame in range(1, 21):
        show(frame)
        for instance in bpy.context.evaluated_depsgraph_get().object_instances:
            if instance.is_instance and instance.parent.original == instancer:
                sizes.setdefault(instance.persistent_id[1], set()).add(instance.matrix_world[0][0])
    assert sorted(sizes) == list(range(1, 13)) and all(len(found) == 1 for found in sizes.values())


def test_they_are_never_colliders():
    (instancer,) = emit(pellet((0, 0, 0), location=(2, 0, 0)), count=3, size=5, instances=True)
    again = add("Again", instance_type="COLLECTION", instance_collection=instancer.users_collection[0])
    for body in (ball(velocity=(6, 0, 0)), ball(velocity=(6, 0, 0), collider_source="VISIBLE")):
        bake(body, instancer, again)
        assert not body.carom.events()


def test_they_do_not_flash_or_squash_when_their_source_does():
    source, floor = bouncer(use_flash=True, use_squash=True)
    bake(source, floor)
    emit(source, count=2, instances=True)
    show(LANDINGS[0])
    found = bpy.context.evaluated_depsgraph_get().object_instances
    sizes = [i.object.dimensions[:] for i in found if i.is_instance and i.parent.name == "Ball Instances"]
    assert sizes == about([(0.5, 0.5, 0.5)] * 2)


def test_a_hidden_instance_of_a_collection_is_instanced():
    prop = primitive("cube", size=0.2)
    source = add("Prop", instance_type="COLLECTION", instance_collection=collection("Kit", prop, linked=False))
    launch(source, (6, 0, 0)).hide_viewport = True
    (instancer,) = emit(source, wall_at(2), count=1, spread=0, instances=True)
    show(25)
    found = bpy.context.evaluated_depsgraph_get().object_instances
    cubes = [i.matrix_world.translation[:] for i in found if i.is_instance and i.object.original == prop]
    assert cubes == about([(-2.2, 0, 0)]) and instancer.visible_get()


def test_emitting_again_keeps_the_object_and_the_users_modifiers():
    source = pellet()
    key(source, "location", {1: (0, 0, 0), 49: (0, 48, 0)})
    (instancer,) = emit(source, count=2, spread=0, instances=True)
    instancer.modifiers.new("Own", "NODES")
    assert emit(source, count=3, launch_frames=10) == [instancer] and "Own" in instancer.modifiers
    assert shown_instances(instancer, 13)[:, :2, 3] == about([(3, 0), (1.5, 6), (2.5, 2)]) and len(bpy.data.meshes) == 2


def test_a_duplicate_of_the_instances_keeps_playing_and_neither_can_be_baked():
    source = pellet()
    (instancer,) = emit(source, count=1, spread=0, instances=True)
    kept = duplicate(instancer)
    source.carom.speed = 3
    assert emit(source) == [instancer]
    assert shown_instances(kept, 25)[:, 0, 3] == about([6]) and shown_instances(instancer, 25)[:, 0, 3] == about([3])
    assert "Emit again" in refusal(instancer) and "Emit again" in refused(kept)


@pytest.mark.parametrize("instances", [False, True])
def test_a_render_shows_them_only_while_they_live(instances, tmp_path):
    source, render = pellet((2.4, 0, 0)), scene().render
    emit(source, count=1, spread=0, lifetime=20, instances=instances)
    source.hide_render = True
    scene().camera = camera = add("Camera", bpy.data.cameras.new("Camera"), location=(1.2, 0, 5))
    camera.data.type, camera.data.ortho_scale = "ORTHO", 3.2
    render.engine, render.resolution_x, render.resolution_y, render.film_transparent = "CYCLES", 32, 4, True
    render.filepath, scene().cycles.samples, scene().cycles.use_denoising = str(tmp_path / "shot.png"), 16, False
    for frame, columns in ((0, []), (1, [3, 4]), (11, [13, 14]), (21, [23, 24]), (22, [])):
        show(frame)
        bpy.ops.render.render(write_still=True)
        alpha = np.reshape(bpy.data.images.load(render.filepath).pixels[3:][::4], (4, 32))
        assert np.flatnonzero(alpha[1] > 0.5).tolist() == columns


def test_too_much_motion_is_refused(monkeypatch):
    monkeypatch.setattr(internal("scene.emit.instances"), "MOST_INSTANCE_SPANS", 1000)
    message = refused(pellet((60, 0, 0)), block((0, 0, 0), 3), count=100, instances=True)
    assert '"Pellet" cannot emit' in message and "Lower Count" in message


def test_both_forms_play_without_the_add_on(tmp_path):
    wall, options = wall_at(2), {"count": 2, "spread": 0, "launch_frames": 11, "lifetime": 20}
    emit(pellet(), wall, instances=True, **options)
    emit(pellet(location=(0, 1, 0)), wall, **options)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "emitted.blend"))
    script = f"""
import bpy
bpy.ops.wm.open_mainfile(filepath={str(tmp_path / "emitted.blend")!r})
assert not hasattr(bpy.types.Object, "carom")
for frame in (2, 13, 24):
    bpy.context.scene.frame_set(frame, subframe=0.5)
    found = bpy.context.evaluated_depsgraph_get().object_instances
    places = [i.matrix_world.translation[:2] for i in found if i.is_instance or " 00" in i.object.name]
    print(frame, sorted((round(y), round(x, 3)) for x, y in places))
"""
    output = run_in_blender(script, tmp_path)
    for frame, places in ((2, [0.375]), (13, [0.675, 1.625]), (24, [-0.575])):
        assert f"{frame} {[(y, x) for y in (0, 1) for x in places]}" in output
