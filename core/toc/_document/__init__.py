"""A document as a tree of sections, and as tagged tokens."""
