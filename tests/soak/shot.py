"""One shot: drawn from its seed and number, baked by the operator, and judged."""

import time
import zlib

import bpy
import numpy as np

from .arena import Arena
from .bodies import draw_ball, upright
from .chance import Chance
from .excuses import excuse_for, kind_of
from .plan import SOLID_SHARE, Plan
from .solids import draw_solid
from .weather import add_weather
from support.brute_force.film import shown_triangles
from support.brute_force.forms import Form
from support.brute_force.geometry import clearance, passes_through
from support.brute_force.inspection import DEPTH, ROUNDING, Inspection
from support.brute_force.solid_inspection import SOLID_DEPTH, SolidInspection
from support.build import choose, scene
from support.playback import key_dump


class Shot:
    def __init__(self, seed, number, with_weather=True, with_people=True, solid_share=SOLID_SHARE):
        """Replaces the open file."""
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        self._chance = chance = Chance(seed, number)
        self.plan = plan = Plan(chance, with_people, solid_share)
        scene().render.fps, scene().render.fps_base = plan.fps, plan.fps_base
        scene().carom.time_scale = plan.time_scale
        if plan.start > 0:
            scene().frame_end, scene().frame_start = plan.end, plan.start
        if chance.happens(0.1):
            scene().gravity = (chance.direction() * 0.5 - (0, 0, 1)) * chance.scaled(1, 30)
        scene().frame_set(plan.start)
        self._up = upright()[:, 2]
        self.arena = arena = Arena(chance, plan)
        self._triangles, self.balls = shown_triangles(arena.still + arena.moving)[0], []
        for _ in range(plan.body_count):
            self.balls.append(draw_ball(chance, plan, arena, self._triangles, self.balls))
        self.solids, spheres = [], [*self.balls]
        for _ in range(plan.solid_count):
            solid, sphere = draw_solid(chance, plan, arena, self._triangles, spheres)
            self.solids.append(solid)
            spheres.append(sphere)
        self.bodies, self._spheres = self.balls + self.solids, spheres
        choose(*(ball.obj for ball in self.bodies), *arena.still, *arena.moving, *arena.triggers)
        if with_weather:
            add_weather(chance.aside(3), plan, arena, self.bodies)
        self.result = {"number": number, "mode": plan.mode, "tags": sorted(plan.tags), "failures": []}
        self.result |= {"radius": plan.radius, "speed": self.bodies[0].obj.carom.speed, "start": plan.start}

    def run(self):
        if self.bake():
            self.judge()
        return self.result

    def bake(self):
        began = time.process_time()
        try:
            assert bpy.ops.carom.bake() == {"FINISHED"}
        except RuntimeError as error:
            self._note_refusal(str(error).strip())
            return False
        finally:
            self.result["bake_seconds"] = time.process_time() - began
        return True

    def _fail(self, kind, text):
        self.result["failures"].append((kind, text))

    def _note_refusal(self, message):
        if "Traceback" in message:
            self._fail("traceback", message)
            return
        self.result["refusal"] = kind = kind_of(message)
        self.result["messages"] = [message]
        if kind == "has no room":
            ball = next(ball for ball in self._spheres if f'"{ball.obj.name}"' in message)
            # Only colliders are looked at for room, so nothing can be said of a ball that starts in a solid.
            if not any(f'overlaps "{solid.obj.name}"' in message for solid in self.solids) and self._has_room(ball):
                self._fail("needless refusal", message)
        elif kind not in ("too far for keys", "is driven past"):
            self._fail("needless refusal", message)

    def _has_room(self, ball):
        """Whether a free place can be reached in a straight line, within two radii of the start."""
        free = np.logical_not(ball.obj.carom.lock_axes[:])
        for reach in np.linspace(0, 2 * ball.radius, 400):
            spot = ball.start + self._chance.direction() * free * reach
            is_clear = (
                clearance(spot, ball.axis, self._triangles) > (1 + DEPTH) * ball.radius + ROUNDING * np.abs(spot).max()
            )
            if is_clear and not passes_through(ball.start, spot, self._triangles).any():
                return True
        return False

    def judge(self):
        arena, records = self.arena, [ball.obj.carom.last_bake for ball in self.bodies]
        setting = arena.still, arena.moving, self.plan.start, self.plan.end, self._chance.between
        of_balls = [Inspection(self.balls, *setting)] if self.balls else []
        of_solids = [SolidInspection(self.bodies, *setting)] if self.solids else []
        looks = of_balls + of_solids
        breaches = {pair: breach for seen in looks for pair, breach in seen.breaches.items()}
        depths = {pair: depth for seen in looks for pair, depth in seen.depths.items()}
        warnings = list(dict.fromkeys(warning for record in records for warning in record.warnings()))
        bodies, still = [ball.obj.name for ball in self.bodies], [obj.name for obj in arena.still]
        excused = set()
        for pair, breach in breaches.items():
            if excuse := excuse_for(breach, warnings, bodies, still, [solid.obj.name for solid in self.solids]):
                excused.add(excuse)
            else:
                depth = f", up to {depths[pair]:.2%}" if breach.kind == "deep" else ""
                self._fail(breach.kind, f'"{breach.body}" and "{breach.other}" at frame {breach.frame:.5f}{depth}')
        for number, ball in enumerate(self.bodies):
            film = looks[0 if number < len(self.balls) else -1].film
            self._check_sense(ball, film.frames, film.centres[:, number], warnings)
        for solid in (solid for solid in self.solids if not solid.obj.carom.last_bake.reach):
            self._fail("baked as a sphere", solid.obj.name)
        kept, kept_by_solids = (
            {pair: depth for seen in group for pair, depth in seen.depths.items() if pair not in breaches}
            for group in (of_balls, of_solids)
        )
        if any("takes a way round" in note for record in records for note in record.notes()):
            self.result["tags"].append("a detour")
        self.result |= {
            "messages": warnings,
            "checksum": zlib.crc32(
                repr([(key_dump(ball.obj), ball.obj.carom.events()) for ball in self.bodies]).encode()
            ),
            "warnings": sorted({kind_of(warning) for warning in warnings}),
            "excused": sorted(excused),
            "impacts": sum(record.impact_count for record in records),
            "touched": any(record.impact_count for record in records) or any(d > -DEPTH for d in depths.values()),
            "samples": sum(len(seen.film.frames) for seen in looks),
            "solid_depth": max(kept_by_solids.values(), default=0.0),
            "depth": max([depth for pair, depth in kept.items() if pair[1] not in bodies], default=0.0),
            "overlap": max([depth for pair, depth in kept.items() if pair[1] in bodies], default=0.0),
        }

    def _check_sense(self, ball, frames, centres, warnings):
        """A body that stood aside, or gave up, would keep the promise too."""
        name, settings = ball.obj.name, ball.obj.carom
        share = SOLID_DEPTH if isinstance(ball, Form) else DEPTH
        slack = share * ball.radius + 2 * ROUNDING * max(np.abs(centres).max(), np.abs(self.plan.middle).max())
        was_pushed = any(warning.startswith(f'"{name}" started inside') for warning in warnings)
        shift = centres[0] - ball.start
        if settings.mode == "FOLLOW" and settings.use_gravity:
            # It starts on the ground, wherever its path is.
            shift -= (shift @ self._up) * self._up
        if not was_pushed and np.abs(shift).max() > slack:
            self._fail("moved start", name)
        held = centres[(frames % 1 == 0) | (settings.key_mode == "EXACT")][:, settings.lock_axes[:]]
        may_stray = any("stray from its path" in warning for warning in warnings)
        if not may_stray and np.ptp(held, axis=0).max(initial=0) > slack:
            self._fail("moved along a lock", name)
        if settings.mode != "FOLLOW" and settings.last_bake.outcome == "STUCK":
            self._fail("stuck", f'"{name}" from frame {settings.last_bake.outcome_frame:.2f}')
        crossings = [event.kind for event in settings.events() if event.kind != "IMPACT"]
        if any(kind != ("ENTER", "EXIT")[number % 2] for number, kind in enumerate(crossings)):
            self._fail("trigger events out of turn", name)
