"""Moved: import these names from the modules below."""

from core.reviews._summary.exports import brief_page, notebook_view, web_page

__all__ = ["brief_page", "notebook_view", "web_page"]
