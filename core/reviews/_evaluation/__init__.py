"""The experiments of the thesis's section 3.3, on any corpus."""
