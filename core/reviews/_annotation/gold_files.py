"""Annotations as the files that `reviews evaluate` takes for its gold."""

import csv
import io
import json

from core.reviews._annotation.state import State
from core.reviews._data.corpus import Corpus
from core.text.escaping import escape_formula


def clusters_as_tsv(state: State) -> bytes:
    """Every placed phrase. `checked` tells an annotator's decision from the model's."""
    placed, judged = state.clustering.phrases.dropna(subset="cluster"), state.judged()
    with io.StringIO() as text:
        writer = csv.writer(text, delimiter="\t", lineterminator="\n")
        writer.writerow(["polarity", "phrase", "property", "checked"])
        for row in placed.itertuples():
            name = state.clustering.property_names[row.cluster]
            checked = "yes" if row.Index in judged else "no"
            writer.writerow(map(escape_formula, [row.polarity, row.text, name, checked]))
        return text.getvalue().encode()


def corpus_as_json_lines(corpus: Corpus) -> bytes:
    """The whole corpus, in which the labelled reviews have `gold`."""
    lines = []
    for review in corpus:
        record: dict[str, object] = {
            **review.fields,
            "id": review.id,
            "product": review.product,
            "rating": review.rating,
            "date": review.date and review.date.isoformat(),
            **({"title": review.title} if review.title else {}),
            "text": review.text,
            "gold": review.gold,
        }
        for column, polarity in ("pros", "+"), ("cons", "-"), ("keyphrases", None):
            record[column] = [k.text for k in review.keyphrases if k.polarity == polarity] or None
        lines.append(json.dumps({key: value for key, value in record.items() if value is not None}))
    return "".join(f"{line}\n" for line in lines).encode()
