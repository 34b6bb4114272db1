"""The Gibbs sampler of the thesis's section 3.2 and Appendix D. It knows arrays, not reviews."""

from core.reviews._sampler.chain import Estimate
from core.reviews._sampler.diagnosis import Diagnosis
from core.reviews._sampler.problem import Problem
from core.reviews._sampler.sampler import Ending, Sampler
from core.reviews._sampler.settings import SamplerSettings
from core.reviews._sampler.topics import Topics

__all__ = ["Diagnosis", "Ending", "Estimate", "Problem", "Sampler", "SamplerSettings", "Topics"]
