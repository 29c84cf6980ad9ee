import json
import random
from collections import Counter
from dataclasses import replace

import pytest

import relation_tf
from relation_tf import RelationError
from relation_tf.cli.main import run
from relation_tf.corpora.markers import parse_marked
from relation_tf.corpora.splits import groups, stratified_folds
from relation_tf.models.table import BASELINE_NAMES


def test_folds_keep_a_document_whole_and_share_out_each_label(demo):
    folds = stratified_folds(demo, 5, by_row=False, seed=0)
    assert sorted(at for fold in folds for at in fold.held_out) == list(range(len(demo)))
    for group in groups(demo):
        assert sum(not set(group).isdisjoint(fold.held_out) for fold in folds) == 1
    for label, total in Counter(each.label for each in demo).items():
        for fold in folds:
            assert sum(each.label == label for each in fold.of(demo)[1]) == pytest.approx(
                total / 5, rel=0.3
            )


def test_only_folds_by_row_reward_learning_a_text_by_heart(demo):
    draw = random.Random(0)
    noise = [replace(each, label=draw.choice("ab"), document=None) for each in demo[::4]] * 3
    noise = [each for each in noise if sum(other.text == each.text for other in noise) == 3]
    honest, flattered = (
        relation_tf.compare(noise, "knn", by_row=by_row).models["knn"].f1
        for by_row in (False, True)
    )
    assert honest < 65 < 90 < flattered


def test_models_and_baselines_are_scored_on_the_same_folds(root, capsys):
    names = ["feature_cnn", "drnn", *BASELINE_NAMES]
    flags = f"--data {root}/examples/demo/train.jsonl --models {','.join(names)} --folds 2 --json"
    flags += " --set=epochs=2 --set=batch_size=32 --set=drnn.word_units=32 --set=maps=32"
    assert run(["compare", *flags.split()]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert list(printed["models"]) == names
    for scores in printed["models"].values():
        assert scores["accuracy"] > printed["majority"]["accuracy"]
        assert sorted(scores["folds"]) == [scores["worst"], scores["best"]]
        assert scores["f1"] == scores["micro_f1"] == pytest.approx(sum(scores["folds"]) / 2)


def test_a_collapse_is_reported(demo, tmp_path, capsys):
    # Every text is the same to group 1, so nothing can be learnt.
    same = relation_tf.Example("a b", relation_tf.Span(0, 1), relation_tf.Span(2, 3))
    data = [replace(same, text=f"a b {at}", label="x" if at % 5 else "y") for at in range(40)]
    relation_tf.convert(data, out=tmp_path / "data.jsonl")
    assert (
        run(["compare", f"--data={tmp_path}/data.jsonl", "--models=naive_bayes", "--set=group=1"])
        == 0
    )
    printed = capsys.readouterr().out
    assert "naive_bayes has collapsed: it gives one answer to everything in 5 of" in printed
    assert "naive_bayes never answers 'y'" in printed


@pytest.mark.parametrize("count", [6, 200])
def test_a_label_with_fewer_examples_than_folds_gets_a_warning(demo, caplog, count):
    data = [replace(each, document=None) for each in demo[: 5 * count : 5]]
    comparison = relation_tf.compare([*data, replace(demo[-1], label="rare")], list(BASELINE_NAMES))
    assert "fewer examples than folds of" in caplog.text
    assert "rare" in comparison.models["svm"].never_answered


@pytest.mark.parametrize(
    ("models", "options", "cause"),
    [
        ("svn", {}, "Did you mean 'svm'"),
        ("svm", {"folds": 1}, "cannot be 1 folds"),
        ("svm", {"folds": 100}, "100 folds need as many separate documents"),
        ("svm", {"settings": {"maps": 5}}, "Unknown setting 'maps'"),
        ("svm,drnn", {"settings": {"depth": 9}}, "drnn: The setting depth cannot be 9"),
        ("svm", {"settings": {"drnn.depth": 1}}, "names no model"),
    ],
)
def test_what_is_refused(demo, models, options, cause):
    with pytest.raises(RelationError, match=cause):
        relation_tf.compare(demo[:80], models, **options)


def test_every_baseline_learns_a_rule_of_one_word():
    verbs = {"blocks": "down", "suppresses": "down", "boosts": "up", "resembles": "none"}
    data = [
        replace(
            parse_marked(f"In {at} mice, <e1>zinc</e1> {verb} <e2>p53</e2>."), label=verbs[verb]
        )
        for at, verb in enumerate([*verbs] * 20)
    ]
    scores = relation_tf.compare(data, list(BASELINE_NAMES), folds=2).models
    assert {name: each.f1 for name, each in scores.items()} == dict.fromkeys(BASELINE_NAMES, 100)


def test_on_temporal_labels_a_baseline_reads_tenses(events):
    comparison = relation_tf.compare(events, "logistic,svm", folds=2)
    assert comparison.models["logistic"].f1 > 70 > 40 > comparison.majority.f1
    assert comparison.models["svm"].f1 > 90
    with pytest.raises(RelationError, match="Unknown setting 'group'"):
        relation_tf.compare(events, "logistic", settings={"group": 2})
