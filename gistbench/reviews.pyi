from core.reviews import *  # noqa: F403
