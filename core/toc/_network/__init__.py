"""The small network that scores titles and section boundaries."""
