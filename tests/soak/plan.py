"""Draws the scale of a shot: its size, place, time and speed."""

import numpy as np

#: The share of the shots that have solids.
SOLID_SHARE = 0.1
_MODES = {"Reflect": 17, "Reflect, falling": 15, "Slide": 13, "Walk": 14, "Roll": 28, "Follow": 13}
_FRAME_RATES = (12, 1), (24, 1), (24, 1), (25, 1), (30, 1.001), (60, 1), (120, 1)
_TOP_SPEED = 10_000
# In radii: just short of where a bake is refused.
_FARTHEST = 800_000


class Plan:
    def __init__(self, chance, with_people, solid_share):
        #: What is in the shot, for the table of figures.
        self.tags = set()
        self.mode, self.radius = chance.weighted(_MODES), chance.scaled(0.0005, 5)
        self.moves, self.body_count = chance.happens(0.15), chance.whole(2, 5) if chance.happens(0.1) else 1
        #: Whether its bodies are so many, and start so close together, that they make a heap.
        self.is_crowd = chance.aside(2).happens(0.04)
        if self.is_crowd:
            self.body_count, self.moves = chance.whole(10, 20), chance.happens(0.4)
            self.mode = chance.one_of("Roll", "Roll", "Roll", "Reflect, falling")
            self.tags.add("a crowd")
        #: How many solids there are besides those bodies.
        self.solid_count = 0
        if chance.aside(6).happens(solid_share):
            self.solid_count = chance.whole(4, 8) if self.is_crowd else chance.one_of(1, 1, 2, 2, 3)
            self.body_count = chance.whole(0, 6) if self.is_crowd else chance.one_of(0, 0, 1, 1, 2)
            self.mode = self.mode if self.body_count and chance.happens(0.6) else "Roll"
        self.is_busy = self.moves or self.body_count > 1 or self.solid_count > 0
        #: Whether its Slide and Follow bodies may be capsules, walk their paths, and have a wall in their way.
        may_have_people = with_people and (self.mode in ("Slide", "Walk", "Follow") or self.body_count > 1)
        self.has_people = may_have_people and chance.aside(4).happens(0.4)
        self.has_door = self.has_people and self.mode == "Follow" and chance.happens(0.6)
        # A search that finds no way takes seconds, and a random path often ends where there is none.
        self.takes_detours = self.has_door or (with_people and chance.aside(5).happens(0.15))
        self._draw_time(chance)
        self._draw_pace(chance)
        self._haste = self._draw_haste(chance.aside(1))
        self.middle = np.array([0, 0, chance.one_of(0, self.size)], float)
        if chance.happens(0.25):
            distance = min(chance.scaled(1e3, 1.5 * _FARTHEST), _FARTHEST - 6 * self.size / self.radius)
            way = chance.direction()
            self.middle = way / np.abs(way).max() * distance * self.radius
            self.tags.add("over 1,000 radii from the origin")
        if self.body_count + self.solid_count > 1:
            self.tags.add("several bodies")
        if self.speed > 1000:
            self.tags.add("over 1 km/s")

    def _draw_time(self, chance):
        self.fps, self.fps_base = chance.one_of(*_FRAME_RATES)
        self.time_scale = chance.scaled(0.001, 2) if chance.happens(0.12) else 1.0
        starts = {1: 62, -chance.whole(1, 3000): 4, round(chance.scaled(100, 1e5)): 20, 100_000: 7}
        self.start = chance.weighted(starts | {round(chance.scaled(1e5, 1_048_000)): 7})
        # Long enough to fall a good way, but lasting contact is stepped, and small balls take short steps.
        seconds = np.sqrt(self.radius) * (chance.scaled(1, 3) if self.is_busy else chance.scaled(1.5, 10))
        frames = int(np.clip(seconds * self.fps / self.time_scale, 4, 24 if self.is_busy else 72))
        self.end, self.seconds = self.start + frames, frames * self.time_scale * self.fps_base / self.fps
        if self.time_scale != 1:
            self.tags.add("time scale")
        if self.start >= 1000:
            self.tags.add("from frame 100,000" if self.start >= 100_000 else "frames 1,000 to 99,999")

    def _draw_pace(self, chance):
        """`size` is half the arena's width. The way that a body covers is kept to some dozen of those."""
        self.size = self.radius * (chance.scaled(3.5, 12) if self.is_busy else chance.scaled(3, 60))
        self.size = max(self.size, 4.5 * self.radius * self.is_crowd, 6 * self.radius * self.has_people)
        self.speed = min(self.size * chance.scaled(0.7, 8 if self.is_busy else 25) / self.seconds, _TOP_SPEED)
        self.most_impacts = chance.whole(1, 40) if chance.happens(0.2) else 0
        if not chance.happens(0.1 if self.is_busy else 0.3):
            return
        self.speed = min(chance.scaled(10, 2 * _TOP_SPEED), _TOP_SPEED)
        self.most_impacts = chance.whole(3, 60)
        if self.mode in ("Roll", "Follow") or chance.happens(0.5):
            wide = self.speed * self.seconds / chance.scaled(2, 20)
            self.size = float(np.clip(wide, self.size, self.radius * (100 if self.is_busy else 50_000)))
        if self.mode == "Roll" or self.is_busy:
            # Max Impacts does not end a run round the inside of a drum.
            self.speed = min(self.speed, (20 if self.is_busy else 100) * self.size / self.seconds)

    def _draw_haste(self, chance):
        """The first frame of colliders that make all their moves in a moment, and the share of the time they take."""
        if not (self.moves and chance.happens(0.25)):
            return self.start, 1
        self.tags.add("fast collider")
        return chance.between(self.start, (self.start + self.end) / 2), chance.scaled(0.012, 0.1)

    def hastened(self, frames):
        first, share = self._haste
        return [first + (frame - self.start) * share for frame in frames]

    def some_frames(self, chance, most_between):
        """The first, the last, and some others."""
        inner = [chance.whole(self.start, self.end) for _ in range(chance.whole(0, most_between))]
        return sorted({self.start, self.end, *inner})
