import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rouge_metric import PyRouge

from core.toc._rouge import is_full_match, rouge_1, rouge_l, rouge_w

titles = st.lists(st.sampled_from(["hash", "table", "of", "keys", "a"]), min_size=1, max_size=7)


@settings(max_examples=400)
@given(titles, titles)
def test_agrees_with_rouge_metric(title, reference):
    title, reference = " ".join(title), " ".join(reference)
    theirs = PyRouge(rouge_n=(1,), rouge_l=True, rouge_w=True).evaluate([title], [[reference]])
    assert rouge_1(title, reference) == pytest.approx(theirs["rouge-1"]["f"])
    assert rouge_l(title, reference) == pytest.approx(theirs["rouge-l"]["f"])
    assert rouge_w(title, reference) == pytest.approx(theirs["rouge-w-1.2"]["f"])


@pytest.mark.parametrize("title", ["Хеш-таблицы", "散列表", "Tables de hachage"])
def test_any_script_matches_itself(title):
    assert rouge_1(title, title) == rouge_l(title, title) == 1


def test_case_and_punctuation_do_not_count_and_inflection_does():
    assert is_full_match("Worst-case time?", "worst case Time")
    assert not is_full_match("Hash table", "Hash tables")
    assert rouge_1("Hash table", "Hash tables") == 0.5
    assert rouge_1("…", "…") == rouge_w("", "Tables") == 0
