"""What the artist steers a track with: a plate, a region, a curve, speeds and a seed."""

import bpy
import numpy as np
import pytest
from tracks import build, marble, plates_of, played_path, plays, refused, speeds, uneven

from support import internal
from support.build import add, bake, block, polygons, primitive, sheet
from support.judge import triangles_of
from support.outputs import vertices_on
from support.playback import key_dump


def places(plates):
    return np.array([plate.location for plate in plates])


def test_a_seed_repeats_its_track_and_another_gives_another():
    body, times = marble(), uneven(10)
    first, other, again = (places(build(body, times, seed=seed)) for seed in (4, 5, 4))
    assert np.array_equal(first, again) and np.abs(first - other).max() > 0.1


@pytest.mark.parametrize("kind", ["cylinder", "torus", "uv_sphere", "monkey", "plane"])
@pytest.mark.parametrize("normals", ["FACE", "SMOOTH"])
def test_any_object_can_be_the_plate(kind, normals):
    own = primitive(kind, location=(5, 5, 5), rotation=(1, 2, 3))
    own.scale = (0.04, -0.03, 0.01)
    own.data.shade_smooth()
    own.hide_viewport, own.carom_collider.friction = True, 0.5
    body, times = marble(track_plate=own, normals=normals), uneven(12)
    plates = build(body, times)
    assert plays(body, times) and all(p.data == own.data and p.carom_collider.friction == 0.5 for p in plates)
    assert own.location[:] == (5, 5, 5) and own.hide_viewport


def test_a_plate_keeps_its_modifiers_and_is_no_scenery_for_being_selected():
    own = block((0, 0, -1), (0.06, 0.1, 0.01))
    own.modifiers.new("Bevel", "BEVEL").width = 0.2
    body, times = marble(track_plate=own), uneven(8)
    plates = build(body, times, own, plate_size=1.5)
    assert plays(body, times) and len(triangles_of(plates[0])) > 12
    assert (
        plates[0].scale[:] == pytest.approx((0.09, 0.15, 0.015)) and own not in dict(body.carom.remembered()).values()
    )


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: add("Own"), "has no faces"),
        (lambda: sheet((0, 0, 0), (1, 0, 0), (0, 0, 1), "Own"), "no face on top"),
        (lambda: primitive("ico_sphere", subdivisions=6), "over the limit of 5,000"),
    ],
)
def test_a_plate_that_cannot_be_struck_is_refused(make, reason):
    own = make()
    message = refused(marble(track_plate=own), uneven(4))
    assert reason in message and f'"{own.name}"' in message


REGIONS = {
    "box": lambda: block((0, 0, -2), (5, 2, 6)),
    "empty": lambda: add("Region", location=(0, 0, -2), scale=(2.5, 1, 3)),
    "outline": lambda: sheet((0, 0, -2), (2.5, 0, 0), (0, 0, 3)),
}


@pytest.mark.parametrize("kind", REGIONS)
def test_it_stays_in_its_region_which_is_no_collider(kind):
    region = REGIONS[kind]()
    body, times = marble(track_region=region), uneven(50, gaps=(0.25, 0.5))
    plates = build(body, times, region)
    for x, _, z in (played_path(body).T, triangles_of(*plates).reshape(-1, 3).T):
        assert np.abs(x).max() < 2.5 and np.abs(z + 2).max() < 3
    assert plays(body, times) and len(body.carom.remembered()) == 50


def test_a_closed_region_counts_with_its_own_shape():
    body = marble(track_region=primitive("ico_sphere", subdivisions=3, radius=2.5, location=(0, 0, -1.5)))
    build(body, times := uneven(40, gaps=(0.25, 0.5)), space="SPACE")
    assert plays(body, times) and np.linalg.norm(played_path(body) - (0, 0, -1.5), axis=1).max() < 2.5


def test_a_ball_outside_its_region_is_refused():
    assert 'inside its Region, "Cube"' in refused(marble(track_region=block((5, 0, 0), 2)), uneven(4))


def curve_through(points):
    spline = (data := bpy.data.curves.new("Way", "CURVE")).splines.new("POLY")
    spline.points.add(len(points) - 1)
    spline.points.foreach_set("co", np.column_stack((points, np.ones(len(points)))).ravel())
    data.dimensions, data.bevel_depth = "3D", 0.05
    return add("Way", data)


@pytest.mark.parametrize("backwards", [False, True])
@pytest.mark.parametrize("way", ["helix", "uphill"])
def test_it_follows_a_curve_from_its_nearer_end_to_the_other(way, backwards):
    t = np.linspace(0, 1, 400)
    helix, uphill = (2 * np.cos(9 * t) - 2, 2 * np.sin(9 * t), -0.5 - 6 * t), (16 * t, 0 * t, 3 * t - 0.5)
    points = np.transpose(helix if way == "helix" else uphill)
    curve = curve_through(points[::-1] if backwards else points)
    body, times = marble(track_curve=curve), uneven(40, gaps=(0.25, 0.5), first=0.3)
    distances = np.linalg.norm(places(build(body, times, curve))[:, None] - points, axis=2)
    assert plays(body, times) and distances.min(axis=1).max() < 0.6 and distances[-1, -1] < 1


def test_a_curve_without_length_is_refused():
    assert '"Way", has no length' in refused(marble(track_curve=curve_through(np.zeros((2, 3)))), uneven(4))


def test_it_keeps_to_a_range_of_speeds():
    body, times = marble(), uneven(30, gaps=(0.25, 0.5, 1), first=0.3)
    build(body, times, min_speed=2.5, max_speed=4.5)
    arriving = speeds(body)[np.round(times * 8 * 24).astype(int) - 2]
    assert plays(body, times) and speeds(body).max() < 4.5 and arriving.min() > 2.5 - 0.1


def test_without_added_speed_no_plate_is_bouncier_than_the_ball():
    body, times = marble(), uneven(30)
    assert max(plate.carom_collider.bounce for plate in build(body, times, add_speed=False)) <= 1 and plays(body, times)


def test_plates_that_flash_and_recoil_play_the_same_track():
    body, times = marble(), uneven(8)
    build(body, times)
    keys = key_dump(body)
    for _ in range(2):
        plates = build(body, times, flash=True, recoil=True)
        bake(body)
        assert (
            key_dump(body) == keys and len(bpy.context.scene.objects) == 17 and all(plate.children for plate in plates)
        )
    moved = vertices_on(plates[0], 14) - vertices_on(plates[0], 12)
    assert 0.001 < np.linalg.norm(moved, axis=1).max() < 0.02 and len(plates_of(body)) == 8


@pytest.mark.parametrize("seed", range(3))
def test_a_box_overlaps_what_its_faces_cut(seed):
    """Both are long and thin, so neither holds the other, and most that meet do so edge against edge."""
    from mathutils import Euler
    from mathutils.bvhtree import BVHTree

    boxes, draw, found = internal("physics.track.boxes"), np.random.default_rng(seed), set()
    faces = boxes.box_mesh(np.zeros(3), np.ones(3))[1]
    for _ in range(150):
        turns = (np.array(Euler(draw.uniform(0, 7, 3)).to_matrix(), float) for _ in range(2))
        a, b = (boxes.OrientedBox(draw.normal(0, 0.25, 3), turn, np.array((1, 0.2, 0.05))) for turn in turns)
        first, second = (BVHTree.FromPolygons(box.corners().tolist(), faces) for box in (a, b))
        found.add(meet := bool(first.overlap(second)))
        assert a.meets_box(b) == meet == a.meets_triangles(triangles_of(polygons(b.corners(), faces)).astype(float))
        line = np.linspace(b.corners()[0], b.corners()[7], 5000)
        assert a.meets_polyline(line[[0, -1]]) == (np.abs((line - a.centre) @ a.axes.T) <= a.half).all(axis=1).any()
    assert found == {False, True}
