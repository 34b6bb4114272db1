"""The model of the thesis's chapter 3, and its Gibbs sampler (Appendix D).

`method` runs a fit: `preparation` makes the arrays of `model`, `sampler` runs several of `chain` on
them, and `scorer` reads unseen reviews. docs/property-model.md maps the thesis to these files.
"""
