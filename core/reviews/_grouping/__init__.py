"""What each method makes of the phrases before sampling, and of the chains' answer after it."""
