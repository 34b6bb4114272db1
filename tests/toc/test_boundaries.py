import pytest

from core import InputError, samples, toc
from core.toc._segmentation.editing import (
    boundary_choices,
    merge_with_previous,
    move_boundary,
    split_section,
)


@pytest.fixture(scope="module")
def lecture():
    return toc.segment(samples.lecture(), segments=4, depth=2)


@pytest.mark.parametrize("shift", [-2, 1])
def test_a_moved_section_opens_with_the_chosen_sentence_at_its_time(lecture, shift):
    opening = dict(boundary_choices(lecture, (1,)))[shift]
    moved = move_boundary(lecture, (1,), shift)
    section = moved.at((1,))
    assert section.full_text().startswith(opening)
    assert samples.lecture().text[section.position :].startswith(opening)
    assert (section.time - lecture.at((1,)).time) * shift > 0
    assert moved.full_text().split() == lecture.full_text().split()
    assert move_boundary(moved, (1,), -shift) == lecture


def test_a_boundary_cannot_empty_a_section_or_precede_the_text(lecture):
    assert boundary_choices(lecture, (0, 0)) == []
    with pytest.raises(InputError, match="first section"):
        move_boundary(lecture, (0,), 1)
    with pytest.raises(InputError, match="empty"):
        move_boundary(lecture, (1,), 1000)


def test_merging_undoes_a_split(lecture):
    split = split_section(lecture, (2, 0))
    assert len(split.at((2,)).children) == len(lecture.at((2,)).children) + 1
    assert split.at((2, 1)).time > split.at((2, 0)).time
    assert merge_with_previous(split, (2, 1)) == lecture


def test_every_merge_in_a_book_keeps_its_words_in_order():
    book = samples.book()
    for path in [path for path, _ in book.walk() if path and path[-1]]:
        merged = merge_with_previous(book, path)
        assert merged.full_text().split() == book.full_text().split()
        assert len(merged.at(path[:-1]).children) == len(book.at(path[:-1]).children) - 1


def test_splits_and_merges_that_make_no_sense_are_refused(lecture):
    with pytest.raises(InputError, match="no subsections"):
        split_section(lecture, (0,))
    with pytest.raises(InputError, match="No section comes before"):
        merge_with_previous(lecture, (1, 0))
