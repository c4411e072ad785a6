"""A baked body as an animated rigid body."""

import bpy
import numpy as np
import pytest

from support.build import bake, ball, block, choose, clear, launch, primitive, refusal, scene, wall_at
from support.playback import about, key_dump, on_frame


def bullet(**settings):
    return launch(
        primitive("ico_sphere", radius=0.2, location=(0, 0, 0.75)), (4, 4, 0), use_rigid_body=True, **settings
    )


def stack():
    """On the path of the bullet's ricochet off a wall at x = 2.2."""
    block((0, 4, -0.5), (9, 9, 1))
    bpy.ops.rigidbody.object_add(type="PASSIVE")
    crates = []
    for height in (0.25, 0.75):
        crates.append(primitive("cube", size=0.5, location=(0, 4, height)))
        bpy.ops.rigidbody.object_add()
    return crates


def shift_of(crate):
    places = [on_frame(crate, frame) for frame in range(1, 50)]
    return np.linalg.norm(places[-1] - places[0])


def test_a_ricochet_knocks_over_a_stack_until_it_is_cleared():
    crates, shot = stack(), bullet()
    assert shift_of(crates[1]) < 0.05
    bake(shot, wall := wall_at(2.2))
    assert shift_of(crates[1]) > 1 and on_frame(shot, 49) == about((-4, 8, 0.75), 1e-3)
    shot.carom.direction = (1, -1, 0)
    bake(shot, wall)
    assert shift_of(crates[1]) < 0.05
    shot.carom.direction = (1, 1, 0)
    bake(shot, wall)
    assert shift_of(crates[1]) > 1
    clear(shot)
    assert shot.rigid_body is None and shift_of(crates[1]) < 0.05 and crates[1].rigid_body


def test_clear_takes_away_a_world_that_the_bake_made():
    first, second = bullet(), bullet(collide_bodies=False)
    bake(first, second, wall_at(2.2))
    assert first.rigid_body.kinematic and first.rigid_body.collision_shape == "SPHERE"
    clear(first)
    assert scene().rigidbody_world and second.rigid_body
    clear(second)
    assert not scene().rigidbody_world and not bpy.data.collections


def test_switching_it_off_takes_it_back_at_the_next_bake():
    bake(shot := bullet(), wall := wall_at(2.2))
    shot.carom.use_rigid_body = False
    bake(shot, wall)
    assert shot.rigid_body is None and not scene().rigidbody_world


@pytest.mark.parametrize("animated", [False, True])
def test_the_users_own_rigid_body_stays_as_it_was(animated):
    shot = bullet()
    bpy.ops.rigidbody.object_add(type="PASSIVE")
    shot.rigid_body.kinematic, shot.rigid_body.collision_shape = animated, "BOX"
    bake(shot, wall_at(2.2))
    assert shot.rigid_body.kinematic
    clear(shot)
    assert (shot.rigid_body.kinematic, shot.rigid_body.collision_shape) == (animated, "BOX")


@pytest.mark.parametrize("effect", ["use_flash", "use_squash"])
def test_a_ball_whose_mesh_changes_gets_the_shape_that_blender_waits_for(effect):
    crates, shot, wall = stack(), bullet(), wall_at(2.2)
    bake(shot, wall)
    setattr(shot.carom, effect, True)
    assert not bake(shot, wall)
    assert (shot.rigid_body.collision_shape, shot.rigid_body.mesh_source) == ("CONVEX_HULL", "FINAL")
    assert shift_of(crates[1]) > 1


def test_flash_now_gives_a_baked_ball_that_shape_too():
    bake(shot := bullet(), wall_at(2.2))
    assert shot.rigid_body.collision_shape == "SPHERE"
    assert bpy.ops.carom.flash() == {"FINISHED"}
    assert shot.rigid_body.collision_shape == "CONVEX_HULL"


def test_a_shape_of_the_users_that_could_crash_stays_with_a_warning():
    shot, wall = bullet(use_flash=True), wall_at(2.2)
    bpy.ops.rigidbody.object_add(type="PASSIVE")
    assert not bake(shot, wall)
    shot.rigid_body.collision_shape = "BOX"
    assert "Set its Shape to Convex Hull" in bake(shot, wall) and shot.rigid_body.collision_shape == "BOX"


def test_a_stack_among_its_colliders_is_named_and_gives_the_same_keys_every_time():
    crates, shot, wall = stack(), bullet(), wall_at(2.2)
    assert f'will knock "{crates[0].name}"' in bake(shot, wall, *crates)
    first = key_dump(shot)
    shift_of(crates[1])
    bake(shot, wall, *crates)
    assert key_dump(shot) == first


def test_only_a_mesh_can_be_one():
    assert '"Ball" is no mesh' in refusal(ball(use_rigid_body=True), wall_at(2))


def test_it_is_one_undo_step_with_the_bake():
    choose(bullet(), wall_at(2.2))
    bpy.ops.ed.undo_push()
    bpy.ops.carom.bake("EXEC_DEFAULT", True)
    bpy.ops.ed.undo()
    assert not scene().rigidbody_world and not bpy.data.objects["Icosphere"].rigid_body


def test_a_longer_range_extends_its_own_world_and_warns_about_the_users():
    bake(shot := bullet(), wall := wall_at(2.2))
    scene().frame_end = 400
    assert not bake(shot, wall) and scene().rigidbody_world.point_cache.frame_end == 400
    clear(shot)
    stack()
    assert "ends at frame 250" in bake(shot, wall)
