"""All text for the user goes through here, so that a translation in the context "Carom" can replace it.

A text is a whole sentence or label in English, with named fields for its values.
"""

from typing import Any

from bpy.app import translations

#: The translation context of Carom's labels and messages.
CONTEXT = "Carom"
_translations: Any = translations


def say(text: str, /, **values: object) -> str:
    """Translates a message, and fills in its fields."""
    return str(_translations.pgettext_rpt(text, CONTEXT)).format(**values)


def caption(text: str, /, **values: object) -> str:
    """Translates a text that is drawn in the interface, and fills in its fields."""
    return str(_translations.pgettext_iface(text, CONTEXT)).format(**values)


def phrase(text: str) -> str:
    """Marks a text in a table, which is translated only when it is used."""
    return text
