"""The event engine's modes without spin: Reflect, Slide and walking."""
