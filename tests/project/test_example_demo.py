import pytest

from support.examples import open_example


@pytest.mark.slow
def test_the_demo_bakes_three_bodies_without_a_warning():
    bodies = [obj for obj in open_example("demo") if obj.carom.enabled]
    assert len(bodies) == 3 and all(body.carom.events() and not body.carom.last_bake.warnings() for body in bodies)
