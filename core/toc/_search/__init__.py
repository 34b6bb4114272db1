"""The global step: one title for each section, chosen over the whole tree."""
