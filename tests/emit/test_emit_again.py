"""An emission's life: replacing, cancelling, selecting, baking again and removing it."""

import itertools

import bpy
import pytest

from support import internal
from support.build import add, bake, choose, collection, duplicate, key, scene, wall_at
from support.emitting import emit, emitted_by, everything, pellet, refused, shown_instances, shown_objects
from support.outputs import bouncer, inventory
from support.playback import about, frames_shown, key_dump, on_frame, show

OUTPUTS = dict.fromkeys(("use_pulse", "use_flash", "use_squash", "use_markers", "use_points", "use_path"), True)


def remove(source):
    choose(source)
    assert bpy.ops.carom.remove_emission() == {"FINISHED"}


def test_emitting_again_leaves_nothing_of_the_last_and_removing_leaves_nothing_at_all():
    source, floor = bouncer(**OUTPUTS)
    bake(source, floor)
    before = inventory()
    bodies = emit(source, count=3)
    assert all(body.modifiers.keys() == source.modifiers.keys() and "carom_pulse" in body for body in bodies)
    assert len({obj.carom.last_bake.path_object for obj in (source, *bodies)} - {None}) == 4
    first = inventory()
    for arguments in ({"count": 5, "seed": 9}, {"instances": True}, {"count": 3, "seed": 0, "instances": False}, {}):
        emit(source, **arguments)
    assert inventory() == first
    remove(source)
    assert inventory() == before


def test_rigid_bodies_go_with_their_emission():
    source = pellet(use_rigid_body=True)
    emit(source, count=3)
    bodies = emit(source, count=2)
    assert set(scene().rigidbody_world.collection.objects) == set(bodies) and bodies[0].rigid_body.kinematic
    remove(source)
    assert not scene().rigidbody_world and not bpy.data.collections


@pytest.mark.parametrize("instances", [False, True])
@pytest.mark.parametrize("last", ["none", "plain", "with outputs", "one hidden"])
def test_cancelling_at_any_step_changes_nothing(instances, last):
    source, wall = pellet(enabled=False, **OUTPUTS if last == "with outputs" else {}), wall_at(2)
    key(source, "location", {1: (0, 0, 0), 9: (0, 1, 0)})
    if last != "none":
        emit(source, wall, count=3, launch_frames=4)[0].hide_set(last == "one hidden")
    source.carom.use_markers = source.carom.use_path = True
    show(2)
    source.location.z = 1
    before, given = everything(source), {"emit_count": 2, "emit_launch_frames": 3, "emit_instances": instances}
    for steps in itertools.count(1):
        work = internal("scene.emit.emit").emit(scene(), bpy.context.view_layer, [source, wall], source, given)
        shares = list(itertools.islice(work, steps))
        if len(shares) < steps:
            break
        work.close()
        assert everything(source) == before
    assert steps > 5 and shares == sorted(shares) and shares[0] >= 0 and shares[-1] <= 1


def test_it_is_one_undo_step():
    source = pellet()
    emit(source, wall_at(2), count=3)
    before = inventory()
    bpy.ops.ed.undo_push()
    bpy.ops.carom.emit("EXEC_DEFAULT", True, count=5, seed=3)
    bpy.ops.ed.undo()
    assert inventory() == before and bpy.data.objects["Pellet"].carom.emit_count == 3
    bpy.ops.ed.redo()
    assert len(emitted_by(bpy.data.objects["Pellet"])) == 5


def test_a_duplicate_of_the_source_has_an_emission_of_its_own(tmp_path):
    source = pellet()
    emit(source, count=3)
    twin = duplicate(source)
    source.name, twin.name = "Renamed", "Pellet"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "emitted.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "emitted.blend"))
    source, twin = bpy.data.objects["Renamed"], bpy.data.objects["Pellet"]
    bodies = emitted_by(source)
    with pytest.raises(RuntimeError, match="has emitted nothing"):
        remove(twin)
    assert len(emit(twin, count=2)) == 2 and emitted_by(source) == bodies and len(bodies) == 3
    assert [body.name for body in emit(source, count=1)] == ["Renamed 001"] and len(bpy.data.objects) == 5
    assert sorted(len(group.objects) for group in bpy.data.collections) == [1, 2]


def test_a_full_copy_of_the_scene_has_an_emission_of_its_own():
    source = pellet()
    bodies, first = emit(source, count=3), scene()
    bpy.ops.scene.new(type="FULL_COPY")
    assert len(emit(scene().objects["Pellet.001"], count=2)) == 2 and len(scene().objects) == 3
    assert set(first.objects) == {source, *bodies}


def test_only_its_own_bodies_are_replaced_whatever_the_user_has_done():
    source = pellet()
    deleted, renamed, moved, copied, parent = emit(source, count=5)
    group, own, kept = deleted.users_collection[0], add("Own", parent=parent), duplicate(copied)
    own.constraints.new("TRACK_TO").target = renamed
    for obj in (own, kept):
        group.objects.link(obj)
    bpy.data.objects.remove(deleted)
    renamed.name, group.name, keys = "Hero", "Sparks", key_dump(kept)
    collection("Elsewhere", moved)
    bodies = emit(source, count=4)
    assert set(bpy.data.objects) == {source, own, kept, moved, *bodies} and set(group.objects) == {own, kept, *bodies}
    assert own.parent is None and own.constraints[0].target is None
    remove(source)
    assert set(bpy.data.objects) == {source, own, kept, moved} and set(group.objects) == {own, kept}
    assert key_dump(kept) == keys


@pytest.mark.parametrize("instances", [False, True])
@pytest.mark.parametrize("deed", ["removed", "unlinked", "dissolved", "excluded"])
def test_it_emits_again_after_the_collection_has_gone(deed, instances):
    source = pellet()
    objects = emit(source, wall_at(2), count=3, spread=0, instances=instances)
    group = objects[0].users_collection[0]
    for obj in objects if deed == "dissolved" else ():
        scene().collection.objects.link(obj)
    if deed == "excluded":
        bpy.context.view_layer.layer_collection.children[0].exclude = True
    elif deed == "unlinked":
        scene().collection.children.unlink(group)
    else:
        bpy.data.collections.remove(group)
    objects = emit(source, count=2)
    taken_out = 3 if deed == "dissolved" and not instances else 0
    assert len(objects) == (1 if instances else 2) and len(bpy.data.objects) == 4 + taken_out
    assert len(bpy.data.collections) <= 1
    bpy.ops.carom.select_emission()
    assert set(bpy.context.selected_objects) == set(objects)
    assert instances or on_frame(objects[1], 25) == about((-2.2, 0, 0))


@pytest.mark.parametrize("instances", [False, True])
def test_an_emission_outlives_its_source_and_can_still_be_removed(instances):
    source = pellet()
    objects = emit(source, count=2, spread=0, instances=instances)
    choose(source)
    bpy.ops.object.delete()
    shown = shown_instances(objects[0], 25) if instances else shown_objects(objects, 25)
    assert shown[:, 0, 3] == about([6, 6])
    remove(objects[0])
    assert not scene().objects and not bpy.data.actions and not bpy.data.collections


def test_bodies_that_the_scene_or_an_editor_looks_through_are_let_go(tmp_path):
    source = pellet()
    space = next(area for screen in bpy.data.screens for area in screen.areas if area.type == "VIEW_3D").spaces[0]
    space.lock_object, scene().camera, _ = emit(source, count=3)
    emit(source)
    assert space.lock_object is None and scene().camera is None and len(bpy.data.objects) == 4
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "emitted.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "emitted.blend"))
    assert len(emit(bpy.data.objects["Pellet"], count=2)) == len(bpy.data.actions) == len(bpy.data.objects) - 1


def test_hidden_bodies_are_selected_and_baked_through_their_source():
    source, wall = pellet(), wall_at(2)
    bodies = emit(source, wall, count=6, launch_frames=10, lifetime=20)
    keys = [key_dump(body) for body in bodies]
    show(40)
    bpy.ops.carom.bake_emission()
    assert [key_dump(body) for body in bodies] == keys and not source.animation_data
    assert not any(body.visible_get() for body in bodies)
    bpy.ops.carom.select_emission()
    assert set(bpy.context.selected_objects) == set(bodies)
    bpy.ops.carom.bake()
    assert [key_dump(body) for body in bodies] == keys and not any(body.visible_get() for body in bodies)
    bpy.ops.carom.select_source()
    assert bpy.context.selected_objects == [source] and bpy.context.active_object == source
    wall.location.x, bodies[0].carom.direction = 1, (1, 0, 0)
    bpy.ops.carom.bake_emission()
    assert on_frame(bodies[0], 13) == about((-1.2, 0, 0))
    show(40)
    bpy.ops.carom.select_emission()
    bpy.ops.carom.clear()
    show(41)
    assert all(body.visible_get() and not body.hide_render and not body.animation_data for body in bodies)


def test_unbaked_bodies_know_their_colliders():
    source = pellet()
    (body,) = emit(source, wall_at(2), count=1, spread=0, bake=False)
    assert not body.animation_data
    choose(source)
    bpy.ops.carom.bake_emission()
    assert on_frame(body, 25) == about((-2.2, 0, 0))


def test_a_fresh_emission_is_not_out_of_date_until_a_setting_changes():
    bodies = emit(pellet(collider_source="VISIBLE"), wall_at(2), count=3, launch_frames=5)
    inputs = internal("scene.staleness.bake_inputs").Inputs(scene(), bpy.context.view_layer)
    assert [inputs.changes(body) for body in bodies] == [[]] * 3
    bodies[0].carom.use_hide = False
    assert inputs.changes(bodies[0]) == ["settings"]


def test_an_emission_from_a_newer_carom_is_left_alone():
    source = pellet()
    emit(source, count=2)
    source.carom.emission.format_version += 1
    assert "Update the add-on" in refused(source)


@pytest.mark.parametrize("hide", [True, False])
@pytest.mark.parametrize("frame", [1, 8, 20, 60])
@pytest.mark.parametrize("hidden", ["nothing", "wall", "bodies"])
def test_bodies_that_start_on_many_frames_bake_again_alike_without_a_visit_to_each(hide, frame, hidden):
    source, wall = pellet(mode="ROLL", emit_hide=hide), wall_at(2)
    bodies = emit(source, wall, count=12, launch_frames=12, lifetime=20, size_variation=0.3, bake=False)
    for body in bodies:
        body.carom.direction_space, body.carom.spin = "LOCAL", (0, 3, 9)
    bpy.ops.carom.bake_emission()
    keys = [key_dump(body) for body in bodies]
    for obj in {"nothing": [], "wall": [wall], "bodies": bodies}[hidden]:
        obj.hide_viewport = True
    show(frame)
    shown = [obj.visible_get() for obj in scene().objects]
    with frames_shown() as visited:
        choose(source)
        bpy.ops.carom.bake_emission()
    assert [key_dump(body) for body in bodies] == keys and set(visited) == {frame}
    assert [obj.visible_get() for obj in scene().objects] == shown
