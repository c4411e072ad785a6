"""The Carom tab of the sidebar. What it shows depends on the role of the active object."""
