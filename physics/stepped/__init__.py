"""The stepped engine: islands of bodies in lasting contact with each other, or with something that moves."""
