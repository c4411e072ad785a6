"""Random revisions, as an artist makes them, lose no key and no object of theirs."""

import random

import bpy
import pytest

from support.build import bake, choose, curves, duplicate, ground, launch, primitive, scene, wall_at
from support.busy import named, reopen
from support.playback import about, on_frame, show

STEPS = 30


def attempt(operator):
    """Some are refused, such as Keep and Continue before the launch."""
    try:
        operator()
    except RuntimeError as error:
        assert "Traceback" not in str(error)


class Artist:
    """Notes each key that it sets. Its keys are on whole frames, with values that no bake would write."""

    def __init__(self, seed, folder):
        self.random, self.file = random.Random(seed), folder / "shot.blend"
        self.colliders = [obj.name for obj in (ground(), wall_at(6), wall_at(-6))]
        self.keys = {}
        for number in range(2):
            body = primitive("ico_sphere", radius=0.25, subdivisions=1, location=(2 * number - 1, 0, 1))
            mode, key_mode = self.random.choice(["ROLL", "REFLECT", "SLIDE"]), self.random.choice(["EXACT", "FRAMES"])
            launch(body, (3 - 6 * number, 0.1, 0), mode=mode, key_mode=key_mode, use_pulse=True, use_markers=True)
            bake(body, *map(named, self.colliders))
            self.keys[body.name] = {}

    def body(self):
        return named(self.random.choice(list(self.keys)))

    def place(self):
        return self.random.uniform(-4, 4), self.random.uniform(-4, 4), self.random.uniform(0.5, 3)

    def press(self, operator):
        choose(self.body(), *(obj for obj in scene().objects if self.random.random() < 0.3))
        attempt(operator)

    def hand_key(self):
        body, frame = self.body(), self.random.choice([1, 49, self.random.randint(-10, 70)])
        show(frame)
        body.location = self.place()
        body.keyframe_insert("location")
        # Blender replaces a key by adding the difference, which can round.
        self.keys[body.name][frame] = [curve.evaluate(frame) for curve in curves(body, "location")]

    def move(self):
        body = self.body()
        show(self.random.randint(1, 60))
        body.location = place = self.place()
        was_baked = body.carom.last_bake.exists() and scene().frame_current >= self.start(body)
        has_key_at_launch = body.carom.key_mode == "EXACT" or not body.carom.subframe
        if not body.carom.locked and "pushed out" not in bake(body) and was_baked and has_key_at_launch:
            assert on_frame(body, body.carom.subframe + self.start(body)) == about(place, 1e-3)

    def start(self, body):
        return scene().frame_start if body.carom.use_scene_range else body.carom.frame_start

    def change_range(self):
        body, start = self.body(), self.random.randint(1, 30)
        settings = body.carom
        settings.use_scene_range, settings.subframe = self.random.random() < 0.3, 0
        settings.frame_start, settings.frame_end = start, start + self.random.randint(3, 40)
        if not settings.locked:
            bake(body)

    def duplicate(self):
        if len(self.keys) < 4:
            body = self.body()
            twin = duplicate(body)
            if twin.animation_data and twin.animation_data.action and self.random.random() < 0.5:
                twin.animation_data.action = twin.animation_data.action.copy()
            else:
                # The two share an action, and so each other's hand keys, until one is baked.
                twin.carom.locked = False
                bake(twin)
            self.keys[twin.name] = dict(self.keys[body.name])

    def lock(self):
        self.body().carom.locked ^= True

    def bake(self):
        self.press(bpy.ops.carom.bake)

    def keep(self):
        show(self.random.randint(2, 49) + self.random.choice([0, 0.25, 0.6]))
        self.press(bpy.ops.carom.keep_and_continue)

    def go_back(self):
        self.press(bpy.ops.carom.previous_shot)

    def clear(self):
        self.press(bpy.ops.carom.clear)

    def reopen(self):
        reopen(self.file)

    def take_everything_back(self):
        for body in map(named, self.keys):
            body.carom.locked = False
        # One that was kept later has to go back first.
        for body in [*map(named, self.keys)] * STEPS:
            if body.carom.last_bake.kept_shots_json:
                choose(body)
                attempt(bpy.ops.carom.previous_shot)
        choose(*map(named, self.keys))
        bpy.ops.carom.clear()


DEEDS = [
    "hand_key",
    "hand_key",
    "move",
    "change_range",
    "duplicate",
    "lock",
    "bake",
    "keep",
    "go_back",
    "clear",
    "reopen",
]


@pytest.mark.parametrize("seed", range(16))
def test_nothing_of_the_artists_is_lost(seed, tmp_path):
    artist = Artist(seed, tmp_path)
    for _ in range(STEPS):
        deed = artist.random.choice(DEEDS)
        print(deed)
        getattr(artist, deed)()
    artist.take_everything_back()
    assert set(scene().objects.keys()) == {*artist.keys, *artist.colliders} and not scene().timeline_markers
    for name, keys in artist.keys.items():
        found = [
            {point.co.x: point.co.y for point in curve.keyframe_points} for curve in curves(named(name), "location")
        ]
        assert (found or [{}] * 3) == [{frame: place[axis] for frame, place in keys.items()} for axis in range(3)], name
        assert [collider for collider, _ in named(name).carom.remembered()] == sorted(artist.colliders)
