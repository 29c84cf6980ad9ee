import logging
import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import relation_tf
from relation_tf import RelationError
from relation_tf.evaluation.metrics import Tally, micro_f1
from relation_tf.labels import LabelSet
from relation_tf.models.table import configured
from relation_tf.training.calibration import calibrated, fit_calibration


def test_a_seed_repeats_a_run_and_another_does_not(demo, demo_test, train_quickly, tmp_path):
    settings = {"epochs": 1, "depth": 1}
    runs = [train_quickly(demo[:200], settings, seed=seed, out=tmp_path) for seed in (1, 1, 2)]
    first, again, other = (model.predict(demo_test) for model in runs)
    assert first == again != other
    assert [model.path.name for model in runs] == ["1", "2", "3"]


def test_training_stops_early_and_keeps_the_best_epoch(demo, demo_test, train_quickly, caplog):
    caplog.set_level(logging.INFO, "relation_tf")
    model = train_quickly(demo, {"epochs": 60, "patience": 2}, dev=demo_test, metric="macro_f1")
    history = [float(score) for score in re.findall(r"validation macro_f1 (\S+)", caplog.text)]
    assert len(history) < 60
    assert history[-3] == max(history) == round(model.manifest.scores["f1"], 1)
    assert model.evaluate(demo_test).macro_f1 == model.manifest.scores["f1"]
    assert model.manifest.data.training_examples == len(demo)


def test_tensorboard_gets_every_epoch(demo_model):
    (run,) = (demo_model.path.parent / "logs").iterdir()
    for side, tag in (("train", "epoch_loss"), ("validation", "epoch_micro_f1")):
        assert len(EventAccumulator(str(run / side)).Reload().Tensors(tag)) == 5


def test_tiny_data_and_a_label_with_one_example_train(demo, train_quickly, caplog):
    examples = [*demo[:12], replace(demo[-1], label="rare")]
    model = train_quickly(examples, {"preset": "paper", "depth": 1})
    assert model.manifest.decoding == "forward"  # These labels have no inverses.
    assert model.predict(examples[-1])[0].scores["rare"] > 0
    assert "probabilities are rough" in caplog.text


def test_divergence_is_reported_and_leaves_no_version(demo, train_quickly, tmp_path):
    with pytest.raises(RelationError, match="diverged"):
        train_quickly(demo, {"optimizer": "sgd", "learning_rate": 1e12}, out=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["logs"]


@pytest.mark.parametrize("model", ["transformer", "drnn"])
def test_rare_labels_are_drawn_more_often_only_where_one_label_swamps_them(demo, model):
    skewed = [*demo[:20], *(each for each in demo if each.label == "no_relation")]
    cases = [({}, demo), ({}, skewed), ({"balance": 0}, skewed)]
    assert [configured(model, chosen).suited_to(data).balance for chosen, data in cases] == [
        0,
        0.5,
        0,
    ]


def test_ten_examples_a_label_among_many_negatives_and_a_lone_label_still_teach(
    demo, demo_test, train_quickly
):
    labels = sorted({each.label for each in demo} - {"no_relation"})[:2]
    few = [each for label in labels for each in [e for e in demo if e.label == label][:10]]
    negatives = [each for each in demo if each.label == "no_relation"][:400]
    lone = next(each for each in demo if each.label == "owns")
    model = train_quickly([*few, *negatives, lone], {"epochs": 3})
    assert model.manifest.data.label_counts["owns"] == 1
    assert model.evaluate([e for e in demo_test if e.label in (*labels, "no_relation")]).f1 > 40


def test_calibration_recovers_a_known_temperature_and_bias():
    random = np.random.default_rng(0)
    logits = random.normal(0, 4, (5000, 3)).astype(np.float32)
    truths = random.multinomial(1, softmax(logits.astype(float) / 2 + [0, 0, 1], axis=1)).argmax(1)
    found, _ = fit_calibration(logits, truths, LabelSet.of(["a", "b", "none"]), lambda each: 90)
    assert (found.temperature, found.negative_bias) == pytest.approx((2, 1), abs=0.15)


def test_the_bias_follows_the_metric_for_a_weak_model_among_many_negatives():
    random, labels = np.random.default_rng(0), LabelSet.of(["a", "none"])
    truths = (random.random(4000) > 0.05).astype(int)
    logits = (np.eye(2)[truths] * 0.6 + random.normal(0, 0.7, (4000, 2))).astype(np.float32)

    def score(calibration):
        answers = calibrated(logits, calibration, labels).argmax(axis=1)
        return micro_f1(Tally.of(labels.names, "none", truths, answers))

    likeliest, _ = fit_calibration(logits, truths, labels, lambda each: 100)
    fitted, _ = fit_calibration(logits, truths, labels, score)
    assert score(fitted) > 2 * score(likeliest)


def test_a_short_run_on_semeval_reaches_the_expected_official_score(public_data, tmp_path):
    training, test = (relation_tf.read(f"semeval2010:{split}")[::3] for split in ("train", "test"))
    model = relation_tf.train(training, "drnn", out=tmp_path / "model", settings={"epochs": 4})
    relation_tf.convert(model.predict(test), "answers", tmp_path / "answers.txt")
    relation_tf.convert(test, "answers", tmp_path / "key.txt")
    official = relation_tf.score_answers(tmp_path / "answers.txt", tmp_path / "key.txt")
    assert model.evaluate(test).f1 == official.f1 >= 77
