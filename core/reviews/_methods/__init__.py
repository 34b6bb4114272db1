"""The ways to learn properties from reviews. They never import each other."""
