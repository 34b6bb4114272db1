"""What the methods that sample a topic for each word share."""
