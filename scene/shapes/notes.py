"""Notes that tell the artist of a shape that they may not expect."""

from ..base.language import say
from ..base.messages import RefusalError
from ..base.notices import Notice
from ..inputs.shot import PlannedShot
from ..properties.record import SOLIDS_FORMAT


def note_unused_shape(shot: PlannedShot) -> None:
    """Adds a note if a body that is no solid has Shape set to Mesh."""
    if shot.settings.shape == "MESH":
        text = say('"{name}" is baked as a sphere, since only a Roll body can be a solid', name=shot.name)
        shot.notices.append(Notice(say("It is baked as a sphere"), text, is_warning=False))


def note_kept_sphere(shot: PlannedShot, refusal: RefusalError) -> None:
    """Adds a note that an automatic body is a sphere, with the refusal that it would get as a solid."""
    text = say('"{name}" is baked as a sphere, though it is no ball. {reason}', name=shot.name, reason=str(refusal))
    shot.notices.append(Notice(say("It is baked as a sphere"), text, is_warning=False))


def note_new_solid(shot: PlannedShot) -> None:
    """Adds a note if an automatic solid replaces a bake from before there were solids."""
    record = shot.settings.last_bake
    if record.exists() and record.format_version < SOLIDS_FORMAT and not shot.settings.must_be_solid():
        text = say(
            '"{name}" was baked as a sphere before, and now has the shape of its mesh. '
            "To get its old path back, set Shape to Sphere",
            name=shot.name,
        )
        shot.notices.append(Notice(say("It is now a solid"), text, is_warning=False))
