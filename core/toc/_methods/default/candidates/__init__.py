"""From likely words to candidate titles."""
