"""The Gibbs sampler of the clause model. It knows arrays, not reviews."""
