import signal
import threading
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest, false_discovery_control, fisher_exact

from core import InputError, charts
from core.reviews import Keyphrase, Review
from core.reviews._summary.checks import wilson_interval
from core.reviews._summary.comparisons import standing_out
from core.reviews._summary.tally import best_quotes
from core.workspace.summaries import score_corpus, scoring_key, summarize_part

FRIENDLY, SLOW = Keyphrase("friendly staff", "+"), Keyphrase("slow service", "-")


def counts(summary):
    return summary.to_frame().set_index(["product", "cluster"])["reviews"].to_dict()


def listing(product, size, **phrases):
    """Reviews with no body. Each keyword says how many of them list that phrase."""
    known = {"friendly": FRIENDLY, "slow": SLOW}
    return [
        Review(f"{product}{n}", "", tuple(known[k] for k, m in phrases.items() if n < m), product)
        for n in range(size)
    ]


def test_the_text_alone_gives_the_counts_of_predict(model, corpus):
    predicted = model.predict(corpus).query("kind != 'general'").groupby(["product", "cluster"])
    assert counts(model.summarize(corpus, lists=False)) == predicted.size().to_dict()


def test_a_review_counts_once_for_what_it_says_or_lists(model, corpus, summary, cluster_of):
    wanted, general = Counter(), set(model.clusters().query("kind == 'general'")["id"])
    for found in model.stream(corpus):
        listed = {cluster_of.get(phrase.id) for phrase in found.review.keyphrases}
        clusters = {*found.properties, *(c for c in listed if isinstance(c, str))}
        wanted.update((found.review.product, cluster) for cluster in clusters - general)
    assert counts(summary) == wanted
    assert summary.properties().set_index("cluster")["reviews"].to_dict() == (
        summary.to_frame().groupby("cluster")["reviews"].sum().to_dict()
    )


def test_a_listed_phrase_that_the_model_never_saw_counts_on_its_own_side(model, cluster_of):
    unseen = Review("1", "", (Keyphrase("the staff were very friendly indeed", "+"),))
    [found] = model.summarize([unseen]).properties().itertuples()
    assert found.cluster == cluster_of["+friendly staff"]
    assert found.evidence == unseen.keyphrases[0].text


def test_shares_follow_the_planted_truth(summary, corpus, cluster_of):
    frame = corpus.to_frame()
    truth = frame["gold"].map(lambda gold: "service-" in gold).groupby(frame["product"]).mean()
    found = summary.to_frame().set_index("product")
    shares = found.loc[found["cluster"] == cluster_of["-slow service"], "share"]
    assert truth.corr(shares.reindex(truth.index, fill_value=0)) > 0.7


def test_small_batches_and_a_stream_give_the_same_summary(model, corpus, summary, monkeypatch):
    monkeypatch.setattr("core.reviews._data.clauses._CHARACTERS_A_BATCH", 20_000)
    monkeypatch.setattr("core.reviews._summary.tally._MOST_ROWS_WAITING", 1)
    monkeypatch.setattr("core.reviews._summary.tally._PRODUCTS_A_SHARD", 5)
    streamed = model.summarize(iter(corpus))
    pd.testing.assert_frame_equal(streamed.to_frame(), summary.to_frame())
    pd.testing.assert_frame_equal(streamed.evidence(), summary.evidence())


def test_worker_processes_give_the_same_summary(model, corpus, summary, monkeypatch):
    monkeypatch.setattr("core.reviews._data.clauses._CHARACTERS_A_BATCH", 10_000)
    monkeypatch.setattr("core.reviews._summary.scoring._BATCHES_ALONE", 2)
    monkeypatch.setattr("core.reviews._summary.scoring.available_cores", lambda: 2)
    shared = model.summarize(iter(corpus))
    for view in ("to_frame", "evidence", "drivers", "trends", "unexplained"):
        pd.testing.assert_frame_equal(getattr(shared, view)(), getattr(summary, view)())
    pd.testing.assert_frame_equal(shared.groups("meal"), summary.groups("meal"))


def test_evidence_is_distinct_and_is_where_it_says(summary, corpus):
    by_id = {review.id: review for review in corpus}
    evidence = summary.evidence("amber fork")
    assert evidence.groupby("cluster").size().max() == 3
    assert not evidence.duplicated(["cluster", "evidence"]).any()
    for quote in evidence.itertuples():
        review = by_id[quote.review]
        assert review.product == "Amber Fork"
        if pd.isna(quote.start):
            assert quote.evidence in [phrase.text for phrase in review.keyphrases]
        else:
            assert review.text[quote.start : quote.end] == quote.evidence


@pytest.mark.parametrize(("found", "size"), [(0, 1), (1, 1), (3, 10), (499, 500)])
def test_the_interval_is_wilsons(found, size):
    wanted = binomtest(found, size).proportion_ci(method="wilson")
    assert np.ravel(wilson_interval([found], [size])) == pytest.approx(wanted, abs=1e-6)


def test_differences_are_fishers_with_the_correction():
    found, sizes = np.array([[30, 12, 5, 0], [10, 23, 6, 0]]), np.array([50, 50])
    tests = [fisher_exact([column, sizes - column]).pvalue for column in found.T]
    assert tests[1] < 0.05 < false_discovery_control(tests)[1]
    assert standing_out(found, sizes).tolist() == [[1, 0, 0, 0], [-1, 0, 0, 0]]


def test_a_comparison_puts_the_clear_difference_first_and_keeps_zeros(model, cluster_of):
    both = [*listing("A", 40, friendly=20, slow=30), *listing("B", 40, friendly=22)]
    table = model.summarize(both).compare(["A", "B"])
    assert table[["product", "share", "differs"]].to_numpy().tolist() == [
        *(["A", 0.75, "more"], ["B", 0, "less"], ["A", 0.5, ""], ["B", 0.55, ""])
    ]
    assert table["cluster"][0] == cluster_of["-slow service"]


def test_a_search_ranks_by_what_is_sure(model, cluster_of):
    summary = model.summarize(
        listing("lucky", 1, friendly=1)
        + listing("loved", 50, friendly=40, slow=35)
        + listing("quick", 50, friendly=30)
        + listing("silent", 5)
    )
    friendly, slow = (cluster_of[phrase.id] for phrase in (FRIENDLY, SLOW))
    label = model.clusters().set_index("id")["label"][friendly]
    found = summary.search(f"+{label.upper()}")
    assert found[["product", f"+ {label}"]].to_numpy().tolist() == [
        *(["loved", 0.8], ["quick", 0.6], ["lucky", 1.0])
    ]
    assert summary.search([friendly], avoiding=slow)["product"][0] == "quick"
    assert summary.search(friendly, strict=True)["product"].tolist() == ["loved", "lucky"]
    assert "loved" not in summary.search(avoiding=slow, strict=True)["product"].tolist()
    assert summary.products()["product"].tolist() == ["loved", "quick", "silent", "lucky"]


def test_a_label_that_a_pro_and_a_con_share_needs_its_sign(model, cluster_of):
    twins = {cluster_of[phrase.id]: "service" for phrase in (FRIENDLY, SLOW)}
    summary = model.with_clustering({}, twins).summarize(listing("A", 2, slow=1))
    with pytest.raises(InputError, match="Several properties are called 'service'"):
        summary.search("service")
    assert (len(summary.search("- service")), len(summary.search("+service"))) == (1, 0)


def test_aspects_set_opposite_shares_side_by_side(summary):
    aspects, properties = summary.aspects("Amber Fork"), summary.properties("Amber Fork")
    assert list(aspects) == ["aspect", "pros", "cons"]
    assert ((aspects["pros"] > 0) & (aspects["cons"] > 0)).any()
    cons = properties[properties["polarity"] == "-"].groupby("aspect")["share"]
    shares = aspects.set_index("aspect")["cons"][cons.max().index]
    assert shares.between(cons.max(), cons.sum() + 1e-9).all()


def test_the_compression_rate_counts_the_words_of_labels(model, cluster_of):
    named = model.with_clustering({}, {cluster_of["+friendly staff"]: "one two three"})
    assert named.summarize(listing("A", 30, friendly=30)).compression_rate == 3 / 60


def test_reviews_with_no_product_are_one_group(model):
    assert model.summarize(["Rude staff.", "Fine."]).products()["product"].tolist() == [
        "All reviews"
    ]
    mixed = model.summarize([Review("1", "Rude staff."), Review("2", "", product="A", rating=4)])
    assert mixed.products()["product"].tolist() == ["(no product)", "A"]


@pytest.mark.parametrize("text", ["", "the of and", "zzz qqq"])
def test_text_with_no_property_gives_empty_views_and_whole_exports(model, text):
    silent = model.with_thresholds(dict.fromkeys(model.thresholds, 1.0))
    summary = silent.summarize([Review("1", text, product="A"), Review("2", text, product="B")])
    views = (
        summary.properties(),
        summary.aspects("A"),
        summary.evidence(),
        summary.compare(["A", "B"]),
    )
    assert all(view.empty for view in views)
    assert summary.compression_rate == 0
    assert b"No property was found" in summary.export("html")
    assert all(summary.export(format) for format in ("csv", "xlsx", "json"))
    assert charts.pros_and_cons(views[0]).to_dict()["layer"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s: s.properties("Amber Frok"), "no product 'Amber Frok'. Try 'Amber Fork'"),
        (lambda s: s.compare("Amber Fork"), "two products or more"),
        (lambda s: s.search("wings"), "no property 'wings'. Try"),
        (lambda s: s.export("pdf"), "Choose one of: csv, xlsx, html, json"),
    ],
)
def test_a_wrong_name_gets_a_suggestion(summary, call, message):
    with pytest.raises(InputError, match=message):
        call(summary)


def test_no_reviews_are_refused(model):
    with pytest.raises(InputError, match="no reviews to summarize"):
        model.summarize([])


def test_an_interrupt_keeps_the_reviews_so_far(model, corpus, monkeypatch):
    def interrupted():
        yield from corpus.reviews[:100]
        signal.raise_signal(signal.SIGINT)
        yield from corpus.reviews[100:]

    monkeypatch.setattr("core.reviews._data.clauses._CHARACTERS_A_BATCH", 10_000)
    summary = model.summarize(interrupted())
    done = summary.products()["reviews"].sum()
    assert 100 <= done < 200
    assert f"only the first {done} reviews" in summary.warnings[-1]


def test_a_part_of_a_scored_corpus_agrees_with_summarizing_the_part(model, corpus):
    scores = score_corpus(model, corpus, lambda *_: None, threading.Event())
    part = corpus.filter(ratings=(None, 2))
    narrowed = summarize_part(model, part, scores, lists=True)
    pd.testing.assert_frame_equal(narrowed.to_frame(), model.summarize(part).to_frame())
    top = next(narrowed.to_frame().itertuples())
    behind = narrowed.mentions(top.cluster, top.product)
    assert (len(behind), behind["evidence"].iloc[0]) == (top.reviews, top.evidence)


def test_scores_outlast_a_threshold_or_a_name_but_not_a_move(model, cluster_of):
    slow = cluster_of["-slow service"]
    same = model.with_thresholds({slow: 0.9}).with_clustering({}, {slow: "waiting"})
    assert scoring_key(same) == scoring_key(model)
    assert scoring_key(model.with_clustering({"-slow service": None})) != scoring_key(model)


def test_reviews_in_another_language_are_in_no_share_and_the_report_counts_them(model, corpus):
    said = [
        "La comida estaba muy rica y los camareros fueron muy amables con nosotros.",
        "Tuvimos que esperar una hora por la mesa y el servicio fue muy lento.",
        "Las raciones son pequeñas para lo que cuestan.",
        "El local es precioso, pero había demasiado ruido para hablar.",
        "No volveremos nunca, porque los baños estaban sucios.",
    ]
    english = corpus.reviews[:300]
    spanish = [
        replace(r, id=f"es{n}", text=f"{said[n % 5]} {said[n // 5 % 5]}", keyphrases=())
        for n, r in enumerate(english)
    ]
    alone = model.summarize(english)
    both = model.summarize(
        [review for pair in zip(spanish, english, strict=True) for review in pair]
    )
    for view in (
        "properties",
        "products",
        "to_frame",
        "aspects",
        "drivers",
        "trends",
        "unexplained",
    ):
        pd.testing.assert_frame_equal(getattr(both, view)(), getattr(alone, view)())
    told = "300 of the 600 reviews could not be read"
    assert any(told in line for line in both.coverage)
    assert any(told in line for line in both.warnings)
    assert told.encode() in both.export("html")
    assert not any("could not be read" in line for line in alone.coverage)
    with pytest.raises(InputError, match="300 of the 300 reviews could not be read"):
        model.summarize(spanish)


def test_the_best_three_distinct_quotes_are_kept_and_the_first_has_the_count():
    rows = [(0, 1.2, 1), (0, 1.9, 2), (1, 0.5, 2), (0, 1.8, 2), (0, 0.9, 3), (0, 1.5, 2**32 - 1)]
    table = pd.DataFrame(rows, columns=["column", "quality", "wording"])
    best = best_quotes(table.assign(product=-1, reviews=1))
    assert best["quality"].tolist() == [1.9, 1.5, 1.2, 0.5]
    assert best["reviews"].tolist() == [5, 0, 0, 1]
