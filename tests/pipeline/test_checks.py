"""What needs no training: the config, validation, drift and the verdict."""

import json
from dataclasses import replace

import pytest

import relation_tf
from relation_tf import Example, Prediction, RelationError, Span
from relation_tf.evaluation.scores import score_predictions
from relation_tf.examples import text_hash
from relation_tf.inspection.problems import shifted_offsets
from relation_tf.inspection.statistics import Statistics, changes
from relation_tf.labels import LabelSet
from relation_tf.pipeline import blessing
from relation_tf.pipeline.cache import Cache
from relation_tf.pipeline.config import Config

KEYS = 'data = "train.jsonl"\ntest = "test.jsonl"\nout = "models"\n'


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ('data = "a"\nout = "b"', "test is missing"),
        (KEYS + "epochs = 3", r"Unknown key 'epochs'.*\[settings\]"),
        (KEYS + "seed = 'x'", "seed cannot be 'x'"),
        (KEYS + "model = 'drn'", "Did you mean 'drnn'"),
        (KEYS + "[settings]\nseed = 1", r"Move it above \[settings\]"),
        (KEYS + "[tune]\ntuner = 'grid'", "tune.space is missing"),
        (KEYS + "model = 'drnn'\n[tune]\nspace = 's'", "the space names the model"),
        (KEYS.replace("models", ""), "out is empty"),
        ("data = train.jsonl", "line 1.*Write it as TOML"),
    ],
)
def test_a_bad_config_gets_its_cause(tmp_path, written, cause):
    (tmp_path / "p.toml").write_text(written)
    with pytest.raises(RelationError, match=f"p.toml: .*{cause}"):
        relation_tf.run_pipeline(tmp_path / "p.toml")


def test_paths_start_at_the_config_however_it_was_saved(tmp_path, root):
    written = 'Data = "semeval2010:train"\r\nTEST = "b.jsonl"\r\nout = "c"\r\n'
    (tmp_path / "p.toml").write_text(written, "utf-16")
    config = Config.read(tmp_path / "p.toml")
    assert config.sources == {"data": "semeval2010:train", "test": tmp_path / "b.jsonl"}
    example = Config.read(root / "examples/pipeline.toml")
    assert [path.is_file() for path in example.sources.values()] == [True, True]


def shifted(example):
    head, tail = (replace(span, start=span.start + 1) for span in (example.head, example.tail))
    return replace(example, head=head, tail=tail)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (shifted, "train.jsonl: .* offsets inside a word"),
        (lambda each: replace(each, text=each.text.upper()), "test.jsonl: .*overlaps .* a text"),
        (
            lambda each: replace(each, text=each.text + " So."),
            "test.jsonl: .*overlaps .* a document",
        ),
    ],
)
def test_validation_stops_the_run(tmp_path, demo_test, spoil, cause):
    (tmp_path / "p.toml").write_text(KEYS)
    relation_tf.convert(demo_test, out=tmp_path / "test.jsonl")
    relation_tf.convert(map(spoil, demo_test), out=tmp_path / "train.jsonl")
    with pytest.raises(RelationError, match=cause):
        relation_tf.run_pipeline(tmp_path / "p.toml")
    (record,) = tmp_path.glob(".relation-tf/p/runs/*")
    assert json.loads(record.read_text())["stages"]["validate"] == "failed"
    assert not (tmp_path / "models").exists()


@pytest.mark.parametrize("corpus", ["semeval2010", "chemprot", "ddi2013", "tbdense"])
def test_the_public_corpora_have_sound_offsets(public_data, corpus):
    assert not [*shifted_offsets(relation_tf.read(f"{corpus}:test"))]


def test_drift_is_reported_and_chance_is_not(demo):
    before = Statistics.of(demo[::2]).counts
    assert list(changes(before, Statistics.of(demo[1::2]), "before")) == []
    longer = [replace(each, text=each.text + " So it was." * 100) for each in demo[:100]]
    assert (
        "shows drift in length: '1,000 or more characters' is 100% of the examples, "
        "and 0% in before."
    ) in changes(before, Statistics.of(longer), "before")


def judged(right, live_right=None, documents=100, seen=()):
    """Of 100 examples, a model has the first so many right."""
    labels, truths = LabelSet.of(["a", "b", "none"]), ["a", "b", "none", "none"] * 25
    examples = [
        Example(f"x y {at}", Span(0, 1), Span(2, 3), label, document=str(at % documents))
        for at, label in enumerate(truths)
    ]

    def answers(count):
        wrong = {"a": "b", "b": "none", "none": "a"}
        given = [each if at < count else wrong[each] for at, each in enumerate(truths)]
        return [Prediction(*each, 1.0, {}) for each in zip(examples, given, strict=True)]

    rival = answers(live_right) if live_right else ()
    hashes = {text_hash(examples[at].text) for at in seen}
    scores = score_predictions(answers(right), labels, "micro_f1", hashes, rival=rival)
    return blessing.verdict(scores, labels.negative)


@pytest.mark.parametrize(
    ("arguments", "blessed", "reason"),
    [
        ([80], True, "beats the 33.33 of always answering 'a'"),
        ([30], False, "does not beat a majority-class guess"),
        ([90, 80], True, "not find it worse"),
        ([80, 82], True, "not find it worse"),
        ([80, 95], False, "worse than the live model"),
        ([80, 82, 3], False, "fewer than six test documents"),
        ([80, 95, 100, range(80, 95)], True, "the 85 examples that neither model saw"),
    ],
)
def test_the_verdict(arguments, blessed, reason):
    found, why = judged(*arguments)
    assert (found, reason in why) == (blessed, True), why


def test_the_cache_keeps_the_results_used_last(tmp_path):
    cache, made = Cache(tmp_path), []
    for key in "abcadab":
        cache.result("train", key, lambda folder: made.append(folder.name))
    assert (made, len(list(tmp_path.glob("train/*")))) == (list("abcdb"), 3)
