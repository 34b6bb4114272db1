"""Moved: import these names from the modules below."""

from core.reviews._summary.exports import csv_file, for_people, with_coverage, workbook

__all__ = ["csv_file", "for_people", "with_coverage", "workbook"]
