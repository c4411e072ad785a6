"""Baked bodies and their colliders that are duplicated, appended, linked, renamed and deleted."""

import bpy
import pytest

from support import internal
from support.build import add, bake, choose, clear, collection, curves, key, launch, primitive, refusal, scene, wall_at
from support.busy import HAS_AUDIO, bring, named, out_of_date, reopen, save, with_outputs
from support.emitting import emit, emitted_by, pellet, shown_instances, shown_objects
from support.outputs import heard, strips
from support.playback import about, key_dump, on_frame, show

AWKWARD = ('a"]b\\', "['x'].y", "球 é", "é" * 31, " ")


def shot(folder, **settings):
    """It has keys of its own. Baked, it meets the wall on frame 13, and is at x = -2 on frame 37."""
    body, wall = primitive("cube", size=0.5), wall_at(2.25)
    body.name = "Ball"
    key(body, "location", {1: (0, 0, 0), 20: (0, 0, 5), 60: (1, 0, 0)}, "BEZIER")
    launch(body, (4, 0, 0), **with_outputs(folder) | settings)
    own = key_dump(body)
    bake(body, wall)
    return body, wall, own


def plays(body, y=0):
    (impact,) = body.carom.events()
    is_right = impact.frame == about(13) and on_frame(body, 37) == about((-2, y, 0))
    show(1)
    return is_right


def outputs():
    """The number of bodies' worth of markers, strips and traces in the scene."""
    counts = len(scene().timeline_markers), sum(obj.get("carom_made_for") == "Trace" for obj in scene().objects) / 2
    # All the bodies strike at the same instant, so their clicks add up.
    assert len(strips()) == bool(counts[0]) * HAS_AUDIO
    assert not strips() or heard()[:, 2].sum() == about(counts[0], 1e-3)
    return counts


def blank():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene().frame_end = 49


@pytest.fixture(params=["Shift-D", "Shift-D sharing actions", "Alt-D"])
def duplicate(request):
    def duplicated(*objects):
        choose(*objects)
        bpy.ops.object.duplicate(linked=request.param == "Alt-D")
        return bpy.context.view_layer.objects.active

    bpy.context.preferences.edit.use_duplicate_action = request.param == "Shift-D"
    yield duplicated
    bpy.context.preferences.edit.use_duplicate_action = True


@pytest.mark.parametrize("company", ["alone", "with everything"])
@pytest.mark.parametrize("first", ["bake", "clear", "flash"])
def test_a_duplicate_is_baked_and_cleared_without_harm_to_the_original(duplicate, company, first, tmp_path):
    body, _, own = shot(tmp_path)
    keys, originals = key_dump(body), set(scene().objects)
    twin = duplicate(body, *originals if company != "alone" else ())
    assert plays(twin) and not out_of_date(twin)
    if first == "flash":
        twin.carom.pulse_length = 2
        bpy.ops.carom.flash()
    if first != "clear":
        twin.location.y = 3
        bake(twin)
        assert plays(twin, 3) and outputs() == (2, 2)
    clear(twin)
    assert key_dump(twin) == own and not twin.modifiers and outputs() == (1, 1)
    assert key_dump(body) == keys and originals < set(scene().objects) and not out_of_date(body)
    clear(body)
    assert key_dump(body) == own and outputs() == (0, 0)


@pytest.mark.parametrize("together", [False, True])
def test_the_original_is_baked_and_cleared_without_harm_to_a_duplicate(duplicate, together, tmp_path):
    body, _, own = shot(tmp_path)
    twin, body.carom.speed = duplicate(body), 5
    keys = key_dump(twin)
    if not together:
        bake(body)
        clear(body)
        assert key_dump(twin) == keys and plays(twin)
    clear(twin, body)
    assert key_dump(twin) == key_dump(body) == own and outputs() == (0, 0)


@pytest.mark.parametrize("how", ["FULL_COPY", "LINK_COPY"])
def test_a_copy_of_the_scene_has_outputs_of_its_own(how, tmp_path):
    body, _, own = shot(tmp_path, use_rigid_body=True)
    first, keys = scene(), key_dump(body)
    bpy.ops.scene.new(type=how)
    twin = next(obj for obj in scene().objects if obj.carom.enabled)
    assert plays(twin) and not out_of_date(twin)
    bake(twin)
    assert plays(twin) and outputs() == (1, 1)
    clear(twin)
    assert key_dump(twin) == own and outputs() == (0, 0) and not scene().rigidbody_world
    bpy.context.window.scene = first
    assert outputs() == ((1, 1) if how == "FULL_COPY" else (0, 0))
    assert key_dump(body) == (keys if how == "FULL_COPY" else own)


@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.parametrize("reopened", [False, True])
def test_names_do_not_matter(name, reopened, tmp_path):
    body, wall, own = shot(tmp_path)
    data = body.animation_data
    for block in (body, wall, *bpy.data.objects, *bpy.data.node_groups, data.action, scene(), *body.modifiers):
        block.name = name
    if hasattr(data, "action_slot"):
        data.action_slot.name_display = name
    if reopened:
        reopen(tmp_path / "shot.blend")
        body = next(obj for obj in scene().objects if obj.carom.enabled)
    assert plays(body) and not out_of_date(body)
    bake(body)
    assert plays(body) and outputs() == (1, 1)
    assert body.carom.events()[0].other == body.carom.remembered_colliders[0].object.name
    clear(body)
    assert key_dump(body) == own and outputs() == (0, 0)


@pytest.fixture(params=["X", "Outliner", "unlink"])
def delete(request):
    def deleted(obj):
        if request.param == "X":
            choose(obj)
            bpy.ops.object.delete()
        elif request.param == "Outliner":
            bpy.data.objects.remove(obj)
        else:
            obj.users_collection[0].objects.unlink(obj)
        bpy.context.view_layer.update()

    return deleted


def test_a_deleted_collider_is_named_and_the_bake_stays(delete, tmp_path):
    body, wall, own = shot(tmp_path)
    wall.name = "Door"
    delete(wall)
    reopen(tmp_path / "shot.blend")
    body = named("Ball")
    assert plays(body) and out_of_date(body) == ["colliders"] and "since deleted" in refusal(body)
    clear(body)
    assert key_dump(body) == own


def test_what_a_deleted_body_left_is_removed_on_request_and_a_namesake_keeps_its_own(delete, tmp_path):
    body, wall, _ = shot(tmp_path)
    assert bpy.ops.carom.remove_leftovers() == {"CANCELLED"}
    delete(body)
    bpy.data.orphans_purge()
    other = launch(primitive("cube", size=0.5), (4, 0, 0), **with_outputs(tmp_path))
    other.name = "Ball"
    bake(other, wall)
    assert outputs() == (2, 2) and internal("operators.staleness").deleted_bodies(scene()) == ["Ball"]
    assert bpy.ops.carom.remove_leftovers() == {"FINISHED"}
    assert outputs() == (1, 1) and not internal("operators.staleness").deleted_bodies(scene())
    clear(other)
    assert outputs() == (0, 0)


def test_a_deleted_target_is_not_aimed_at(delete, tmp_path):
    body, _, _ = shot(tmp_path)
    body.carom.aim_target = add("Target", location=(1, 1, 0))
    delete(body.carom.aim_target)
    choose(body)
    with pytest.raises(RuntimeError, match="Target"):
        bpy.ops.carom.solve_aim()
    assert plays(body) and not out_of_date(body)


@pytest.mark.parametrize("again", [False, True])
def test_deleted_outputs_are_made_again(delete, again, tmp_path):
    body, _, _ = shot(tmp_path)
    delete(named("Ball Path"))
    delete(named("Ball Impacts"))
    scene().timeline_markers.clear()
    scene().sequence_editor_clear()
    bpy.data.batch_remove([*bpy.data.node_groups, *bpy.data.materials])
    if again:
        bake(body)
        assert plays(body) and outputs() == (1, 1) and len(body.modifiers) == 2
    clear(body)
    assert outputs() == (0, 0) and not body.modifiers and {c.data_path for c in curves(body)} == {"location"}


@pytest.mark.parametrize("how", ["removed", "unlinked", "cleared"])
@pytest.mark.parametrize("again", [False, True])
def test_a_body_that_has_lost_its_action_is_cleared_or_baked_anew(how, again, tmp_path):
    body, _, own = shot(tmp_path)
    if how == "removed":
        bpy.data.actions.remove(body.animation_data.action)
    elif how == "unlinked":
        body.animation_data.action = None
    else:
        body.animation_data_clear()
    if again:
        bake(body)
        assert plays(body) and outputs() == (1, 1)
    clear(body)
    assert outputs() == (0, 0) and not body.modifiers
    if not again:
        assert [k[:2] for k in key_dump(body)["location", 2]][:2] == [k[:2] for k in own["location", 2]][:2]


@pytest.mark.parametrize("how", ["append", "paste"])
@pytest.mark.parametrize("home", ["empty", "same shot", "older copy", "another shot"])
@pytest.mark.parametrize("again", [False, True])
def test_an_appended_body_plays_and_leaves_its_namesake_alone(how, home, again, tmp_path):
    body, _, own = shot(tmp_path)
    path = save(tmp_path / "library.blend")
    if how == "paste":
        choose(body)
        bpy.ops.view3d.copybuffer()
    if home in ("empty", "another shot"):
        blank()
    if home == "another shot":
        body, _, _ = shot(tmp_path)
    if home == "older copy":
        bake(body)
    there, known = int(home != "empty"), set(bpy.data.objects)
    keys = there and key_dump(body)
    bpy.ops.view3d.pastebuffer() if how == "paste" else bring(path, "Ball")
    guest = next(obj for obj in set(bpy.data.objects) - known if obj.carom.enabled)
    assert plays(guest) and not out_of_date(guest)
    if again:
        bake(guest)
        assert plays(guest) and outputs() == (there + 1, there + 1)
    clear(guest)
    assert key_dump(guest) == own and outputs() == (there, there)
    if there:
        assert key_dump(body) == keys and not out_of_date(body)
        clear(body)
        assert outputs() == (0, 0)


def test_a_body_appended_twice_is_two_bodies(tmp_path):
    *_, own = shot(tmp_path)
    path = save(tmp_path / "library.blend")
    blank()
    bring(path, "Ball", "Wall")
    bring(path, "Ball")
    first, second = named("Ball"), named("Ball.001")
    second.location.y = 3
    bake(first, second)
    assert plays(first) and plays(second, 3) and outputs() == (2, 2)
    clear(first, second)
    assert key_dump(first) == key_dump(second) == own and outputs() == (0, 0) and not bpy.data.node_groups


def test_a_body_appended_at_another_frame_rate_is_out_of_date(tmp_path):
    shot(tmp_path, use_rigid_body=True)
    path = save(tmp_path / "library.blend")
    blank()
    scene().render.fps = 48
    body = bring(path, "Ball")[0]
    assert plays(body) and out_of_date(body) == ["scene"]
    bake(body)
    assert body.carom.events()[0].frame == about(25) and on_frame(body, 49) == about((0, 0, 0))
    assert body in set(scene().rigidbody_world.collection.objects)
    clear(body)
    assert not body.rigid_body


def test_an_appended_rigid_body_is_cleared(tmp_path):
    shot(tmp_path, use_rigid_body=True)
    path = save(tmp_path / "library.blend")
    blank()
    body = bring(path, "Ball")[0]
    clear(body)
    assert not body.rigid_body


@pytest.mark.parametrize("whole", [False, True])
def test_a_linked_body_plays_and_its_override_is_baked_and_cleared(whole, tmp_path):
    *_, own = shot(tmp_path)
    collection("Shot", *scene().objects)
    path = save(tmp_path / "library.blend")
    blank()
    bring(path, "Ball", "Wall", how="link")
    body = named("Ball")
    assert plays(body) and not out_of_date(body) and "linked from a library" in refusal(body)
    if whole:
        body = body.override_hierarchy_create(scene(), bpy.context.view_layer, do_fully_editable=True)
    else:
        body = body.override_create(remap_local_usages=True)
    body.location.y = 3
    bake(body)
    for _ in range(2):
        reopen(tmp_path / "shot.blend")
        body = bpy.data.objects["Ball", None]
        assert plays(body, 3) and not out_of_date(body)
        assert len(scene().timeline_markers) == 1
        bake(body)
    clear(body)
    assert key_dump(body) == own and not scene().timeline_markers
    reopen(tmp_path / "shot.blend")
    body = bpy.data.objects["Ball", None]
    assert key_dump(body) == own and not body.carom.events()


@pytest.mark.parametrize("instances", [False, True])
@pytest.mark.parametrize("home", ["empty", "same shot"])
def test_an_appended_emission_plays_and_is_replaced_by_its_own_source(instances, home, tmp_path):
    source = pellet()
    ours = emit(source, wall_at(2), count=3, spread=0, instances=instances)
    path = save(tmp_path / "library.blend")
    if home == "empty":
        blank()
        ours = []
    new = bring(path, "Pellet Emission", kind="Collection")
    guest = next(obj for obj in new if obj.carom.emission.has_emitted)
    objects = emitted_by(guest)
    shown = shown_instances(objects[0], 25) if instances else shown_objects(objects, 25)
    assert shown[:, 0, 3] == about([-2.2] * 3)
    assert len(emit(guest, count=2)) == (1 if instances else 2)
    bpy.ops.carom.remove_emission()
    assert not emitted_by(guest) and (not ours or emitted_by(source) == ours)
