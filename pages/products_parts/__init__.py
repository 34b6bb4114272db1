"""The parts of the Products page."""
