"""The inspector's widgets, on Qt 5 or Qt 6. Every view shows the same ``Scene``."""
