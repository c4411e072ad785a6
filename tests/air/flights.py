"""Flights worked out by brute force."""

import numpy as np


def integrated(rates, start, seconds, steps=4000):
    """The state after each step of Runge and Kutta's method. `rates(time, state)` gives its derivative."""
    states, step = [np.array(start, float)], seconds / steps
    for time in np.arange(steps) * step:
        a = rates(time, state := states[-1])
        b = rates(time + step / 2, state + a * step / 2)
        c = rates(time + step / 2, state + b * step / 2)
        states.append(state + (a + 2 * b + 2 * c + rates(time + step, state + c * step)) * step / 6)
    return np.array(states)


def spinning_flight(position, velocity, spin, radius, air, seconds, gravity=(0, 0, -9.81)):
    """Rows of the position, the velocity and the spin. `air` has the ball's settings by name."""

    def rates(_time, state):
        velocity, spin = state[3:6], state[6:]
        speed, aside = np.linalg.norm(velocity), np.cross(spin, velocity)
        ratio = radius * np.linalg.norm(aside) / speed**2
        share = ratio / (ratio + air.get("half_lift_spin", 0.2))
        lift = air.get("lift", 0) * share * speed**2 * aside / (np.linalg.norm(aside) or 1)
        drag = (air.get("drag", 0) + air.get("spin_drag", 0) * share**2) * speed * velocity
        return np.concatenate([velocity, gravity + lift - drag, -air.get("spin_fade", 0) * speed * spin])

    return integrated(rates, (*position, *velocity, *spin), seconds)
