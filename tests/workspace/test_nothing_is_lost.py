"""What a person judged survives every action but an explicit delete, whatever the method."""

import random
from contextlib import suppress
from dataclasses import replace

import pytest

from core import InputError, reviews, samples
from core.workspace import Workspace
from core.workspace.corpora import add_corpus, load_corpus, replace_corpus
from core.workspace.current import current, left_behind, refit_with_pins
from core.workspace.runs import run_longer, run_settings, run_status, start_run, training_job

pytestmark = pytest.mark.usefixtures("matcher")

EDITS = ("move", "approve", "discard", "split", "merge", "drop", "rename", "label", "threshold")
BRIEF = {"phrase_sweeps": 3, "text_sweeps": 3, "sweeps": 3, "chains": 1}


def finished(run):
    assert training_job(run).wait(300)
    assert run_status(run) == "finished", (
        training_job(run).error or run.workspace.get(run.id).details
    )
    return run.workspace.get(run.id)


def first_run(folder, method):
    corpus = replace(samples.restaurants(), reviews=samples.restaurants().reviews[:150])
    item = add_corpus(Workspace(folder), corpus, b"the file", filename="reviews.csv")
    return finished(start_run(item, reviews.Settings(method=method, **BRIEF)))


def judged(run):
    """Everything that people decided, in terms that hold in any model: no ids, no fitted labels."""
    annotations, state = current(run).annotations, current(run).state
    model, texts = annotations.model(), {r.id: r.text for r in state.reviews.values()}
    names = {cluster: state.clustering.names[cluster] for (cluster,) in state.names.votes}
    labels = model.clusters().set_index("id")["label"]
    assert all(labels[cluster] == name for cluster, name in names.items() if cluster in labels)
    saved = {model.thresholds[cluster] for cluster in state.thresholds}
    answers = annotations.labels().stack().dropna()
    return {
        "history": annotations.history()[["id", "annotator", "summary", "undone"]].to_csv(
            index=False
        ),
        "names": sorted(name for cluster, name in names.items() if cluster in labels),
        "thresholds": saved,
        "labels": sorted((texts[review], applies) for (review, _), applies in answers.items()),
        "disagreements": annotations.disagreements()["annotators"].tolist(),
    }


def groups(run, phrases):
    placed = current(run).model.phrases().set_index("id").loc[sorted(phrases), "cluster"].fillna("")
    return {(bool(cluster), *ids) for cluster, ids in placed.groupby(placed).groups.items()}


def twins(run):
    clusters = current(run).model.clusters()
    return clusters.assign(label=clusters["label"].str.casefold()).duplicated(["label", "polarity"])


class Team:
    """Random steps on one line of runs, with the rule checked at each step to a new run."""

    def __init__(self, run, seed):
        self.run, self.chance, self.count = run, random.Random(seed), 0

    def edit(self):
        chance, annotations = self.chance, current(self.run).annotations
        who = annotations.annotator(
            *chance.choice([("Ann",), ("Ann",), ("Bob",)]), blind=chance.random() < 0.2
        )
        clusters = who.clusters()
        one = chance.choice(list(clusters.index))
        side = clusters.at[one, "polarity"]
        other = chance.choice(list(clusters.index[clusters["polarity"] == side]))
        members = list(who.phrases().query("cluster == @one").index)
        some = chance.sample(members, min(len(members), chance.randint(1, 3)))
        self.count += 1
        steps = {
            "move": lambda: who.move(some, to=other),
            "approve": lambda: who.approve(some),
            "discard": lambda: who.discard(some),
            "split": lambda: who.split(some, name=f"part {self.count}"),
            "merge": lambda: who.merge(one, into=other),
            "drop": lambda: who.discard_cluster(one),
            "rename": lambda: who.rename(one, f"name {self.count}"),
            "label": lambda: who.label(who.reviews_to_label()[0], {one: True, other: False}),
            "threshold": lambda: who.set_thresholds({one: self.count / 100}),
            "undo": who.undo,
        }
        with suppress(InputError):
            steps[chance.choice([*EDITS, "undo"])]()

    def refit(self):
        return finished(refit_with_pins(self.run))

    def run_longer(self):
        return finished(run_longer(self.run, 2))

    def restart(self):
        return Workspace(self.run.workspace.folder).get(self.run.id)

    def read_again(self):
        item = self.run.workspace.get(self.run.parent)
        corpus = load_corpus(item)
        renumbered = tuple(replace(r, id=f"{r.id}'") for r in reversed(corpus.reviews))
        reread = replace_corpus(item, replace(corpus, reviews=renumbered))
        run = finished(start_run(reread, run_settings(self.run)))
        assert left_behind(run) or not current(self.run).annotations.revision
        current(run).annotations.add_file(current(self.run).annotations.to_bytes())
        return run

    def go_on(self, step):
        before, phrases = judged(self.run), current(self.run).state.judged()
        phrases &= {phrase for (phrase,) in current(self.run).state.moves.votes} | self.merged()
        grouped, earlier = groups(self.run, phrases), self.run
        self.run = step()
        assert judged(self.run) == before
        assert groups(self.run, phrases) == grouped
        assert twins(self.run).sum() <= twins(earlier).sum()
        assert judged(earlier) == before

    def merged(self):
        """The phrases of the clusters that were merged away or discarded."""
        clustering = current(self.run).state.clustering
        return {
            p for p, cluster in clustering.cluster_of.items() if cluster in clustering.successors
        }


@pytest.mark.parametrize(
    ("method", "seed"), [("clauses", 0), ("dtm", 1), ("clauses", 2), ("toy", 3)]
)
def test_random_work_outlives_every_kind_of_training(tmp_path, toy_method, method, seed):
    team = Team(first_run(tmp_path, method), seed)
    steps = [team.refit, team.run_longer, team.restart, team.read_again, team.refit]
    for step in team.chance.sample(steps, len(steps)):
        for _ in range(team.chance.randint(2, 6)):
            team.edit()
        team.go_on(step)
    assert len(current(team.run).annotations.history()) > 5


@pytest.mark.parametrize("method", ["dtm", "clauses"])
def test_inherited_edits_can_be_undone(tmp_path, toy_method, method):
    run = first_run(tmp_path, method)
    model, ann = current(run).model, current(run).annotations.annotator("Ann")
    a, b, c = model.clusters().query("polarity == '+' and phrases > 3")["id"][:3]
    members = model.phrases().groupby("cluster")["id"].agg(list)
    touched = [*members[a], *members[b], *members[c][:3]]
    fitted, name_of_b = groups(run, touched), ann.clusters().at[b, "label"]
    ann.rename(a, "renamed")
    ann.merge(a, into=b)
    ann.move(members[c][1], to=b)
    ann.split(members[c][2], name="apart")

    later = finished(run_longer(finished(refit_with_pins(run)), 2))
    ann = current(later).annotations.annotator("Ann")

    def label_of(phrase):
        return ann.clusters().at[ann.phrases().at[phrase, "cluster"], "label"]

    assert label_of(members[a][0]) == label_of(members[b][0]) != "renamed"
    assert label_of(members[b][0]) == name_of_b
    for _ in range(3):
        ann.undo()
    assert label_of(members[a][0]) == "renamed"
    ann.undo()
    assert groups(later, touched) == fitted
    assert not {"renamed", "apart"} & set(current(later).model.clusters()["label"])


def test_later_work_on_the_earlier_run_is_pointed_out(tmp_path, toy_method):
    run = first_run(tmp_path, "toy")
    longer = finished(run_longer(run, 2))
    current(run).annotations.annotator("Ann").rename("1", "late")
    assert left_behind(longer) == (run, 1)
    current(longer).annotations.add_file(current(run).annotations.to_bytes())
    assert left_behind(longer) is left_behind(run) is None
