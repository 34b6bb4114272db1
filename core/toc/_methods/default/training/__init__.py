"""Learning the priors and the networks from books."""
