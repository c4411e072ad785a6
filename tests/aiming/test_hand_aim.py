"""From a pointed-at spot, a drag or an arrow key to a launch. The interface test has the events themselves."""

import math

import bpy
import numpy as np
import pytest

from support.build import bake, ball, block, choose, ground, launch, primitive, scene, wall_at
from support.playback import about
from support.previewing import finished

DEGREE = math.radians(1)


def site_of(body, *colliders):
    choose(body, *colliders)
    return finished().sites[body.session_uid]


@pytest.mark.parametrize("space", ["WORLD", "LOCAL"])
@pytest.mark.parametrize("mode", ["REFLECT", "ROLL"])
def test_it_strikes_the_spot_that_is_pointed_at(mode, space):
    body, wall = ball((0, 0, 1), (0, 9, 0), mode=mode, direction_space=space), wall_at(4)
    body.rotation_euler = (0.3, 1, 2)
    site = site_of(body, wall)
    site.point(body, site.onto((4, 1, 2), (-1, 0, 0), 9))
    bake(body, wall)
    assert body.carom.events()[0].location[:] == about((4, 1, 2))


def test_a_ball_on_a_table_is_sent_along_it_unless_it_must_be_thrown():
    body = ball((0, 0, 0.25), (9, 0, 0), mode="ROLL")
    site = site_of(body, ground())
    assert site.onto((3, 4, 0), (0, 0, 1), 9) == about((0.6, 0.8, 0))
    assert site.onto((3.25, 4, 0.3), (-1, 0, 0), 9) == about((0.6, 0.8, 0))
    assert site.onto((3, 0, 2), (-1, 0, 0), 9)[2] > 0.55


@pytest.mark.parametrize("axis", range(3))
def test_nothing_leaves_the_plane_of_the_free_axes(axis):
    body = ball(velocity=(3, 0, 0), lock_axes=[number == axis for number in range(3)])
    site = site_of(body)
    start = site.direction_of(body)
    ray = np.array((1, 2, 2)) / 3
    turned = site.turned(start, DEGREE, 0)
    for direction in (site.onto((1, 2, 3), (0, 0, 1), 3), site.through((-5, -6, -7), ray, start), turned):
        site.point(body, direction)
        assert body.carom.direction[axis] == 0 and body.carom.direction.length == pytest.approx(1)
    assert np.dot(start, turned) == pytest.approx(math.cos(DEGREE), abs=1e-12)
    assert site.turned(start, 0, DEGREE)[2] == pytest.approx(0 if axis == 2 else math.sin(DEGREE))


def test_the_keys_turn_it_about_the_vertical_and_towards_it():
    site = site_of(ball(velocity=(3, 0, 0)))
    x, y, z = site.turned(site.turned((1, 0, 0), 0, 30 * DEGREE), 45 * DEGREE, 0)
    assert (math.atan2(y, x), math.asin(z)) == about((45 * DEGREE, 30 * DEGREE), 1e-12)
    assert site.turned((0, 0, 1), 0, -DEGREE)[2] == pytest.approx(math.cos(DEGREE))


def test_the_mouse_sees_past_the_body_and_into_a_room_drawn_as_wires():
    room, body = block((0, 0, 0), 6), launch(primitive("uv_sphere", radius=0.5), (1, 0, 0))
    site = site_of(body, room)

    def seen():
        return site.surface_in_sight(scene(), bpy.context.evaluated_depsgraph_get(), body, (0.1, -9, 0), (0, 1, 0))

    assert np.array(seen()) == about([(0.1, -3, 0), (0, 1, 0)])
    room.display_type = "WIRE"
    assert np.array(seen()) == about([(0.1, 3, 0), (0, -1, 0)])


@pytest.mark.parametrize(("share", "miss"), [(1.001, False), (0.98, True)])
def test_the_least_speed_of_a_throw_just_reaches(share, miss):
    choose(body := ball((0, 0, 2), (1, 0, 0), mode="ROLL"), ground())
    site, spot = finished().sites[body.session_uid], ((5.0, 1.0, 0.0), (0.0, 0.0, 1.0))
    body.carom.speed = share * site.speed_to_reach(*spot)
    site.point(body, site.onto(*spot, body.carom.speed))
    assert (math.dist(finished().pictures[body.session_uid].contacts[0], spot[0]) > 0.01) == miss
