"""Moved: import these names from the modules below."""

from core.reviews._methods.base import Ending
from core.reviews._methods.diagnosis import Diagnosis
from core.reviews._methods.thesis.chain import TopicEstimate as Estimate
from core.reviews._methods.thesis.model import Observed as Problem
from core.reviews._methods.thesis.model import SamplerSettings, Topics
from core.reviews._methods.thesis.sampler import Sampler

__all__ = ["Diagnosis", "Ending", "Estimate", "Problem", "Sampler", "SamplerSettings", "Topics"]
