"""Static checks of a skill. Nothing here executes anything."""
