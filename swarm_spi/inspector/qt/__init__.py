"""The inspector's widgets, on Qt 5 or Qt 6. Each view shows a ``Scene`` and keeps no other state."""
