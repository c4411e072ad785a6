"""The coefficients of a heap's contacts. Each contact has a column of them."""

from typing import NamedTuple

from ..core.model import Material, ModeSettings
from ..response.materials import Mixed, mixed_between, mixed_with_surface, resting_friction

#: Stands for the friction without limit by which a Reflect ball loses its whole speed.
ANY_FRICTION = 1e6


class Coefficients(NamedTuple):
    """One column. The restitution and the friction are those of a gentle impact, as in `Mixed`."""

    restitution: float
    friction: float
    slip_share: float  # of the slip, that an impact takes
    kick: float
    restitution_falloff: float
    friction_drop: float
    slip_speed: float
    lasting_friction: float
    resistance: float  # the factor on the balls' rolling resistance


#: A count: the rows of a table of them.
ROWS = len(Coefficients._fields)
#: The index of that row. Those before it are for impacts.
LASTING_FRICTION = Coefficients._fields.index("lasting_friction")
#: The index of that row.
RESISTANCE = Coefficients._fields.index("resistance")


def between_balls(a: ModeSettings, b: ModeSettings) -> Coefficients:
    mixed = mixed_between(a, b)
    return _column(mixed, resting_friction(a, b, mixed), Material())


def on_surface(mode: ModeSettings, material: Material) -> Coefficients:
    mixed = mixed_with_surface(mode, material)
    column = _column(mixed, mixed.friction, material)
    if mode.loses_whole_speed:
        return column._replace(friction=ANY_FRICTION, slip_share=1.0 - mixed.restitution)
    return column._replace(kick=0.0) if mode.is_driven else column


def _column(mixed: Mixed, lasting_friction: float, material: Material) -> Coefficients:
    restitution, friction, spin_bounce, falloff, drop, slip_speed = mixed
    impact = restitution, friction, 1.0 + spin_bounce, material.kick, falloff, drop, slip_speed
    return Coefficients(*impact, lasting_friction, material.rolling_resistance)
