"""Finding the headings that a format does not mark."""
