import json

import pytest

from relation_tf import Example, Span
from relation_tf.cli.main import run
from relation_tf.corpora.markers import parse_marked
from relation_tf.evaluation import explanations, reliability

BORN = "<e1>Maria Okafor</e1> was born in <e2>Lisbon</e2>."


def words(example):
    return [example.text[start:end] for start, end in sorted(explanations._words(example))]


def test_the_word_that_states_the_relation_weighs_most(small_transformer, capsys):
    flags = ["explain", "--model_dir", str(small_transformer.path), "--text", BORN]
    assert run([*flags, "--json"]) == 0
    record = json.loads(capsys.readouterr().out)
    heaviest = record["words"][0]
    assert (record["predicted"], heaviest["text"]) == ("born_in", "born")
    assert record["text"][heaviest["start"] : heaviest["end"]] == "born"
    assert run(flags) == 0
    assert "for:     born +" in capsys.readouterr().out


def test_only_the_words_that_the_model_reads_are_tried():
    example = parse_marked("Not this. 😀 Cafe\u0301 <e1>sun</e1>flowers, <e2>喜欢</e2>! Nor this.")
    assert words(example) == ["😀", "Cafe\u0301", "sun", "flowers", "喜", "欢"]
    long = parse_marked("<e1>Ada</e1> " + "x-" * 500 + " <e2>Acme</e2>")
    assert (len(words(long)), words(long)[0], words(long)[-1]) == (200, "Ada", "Acme")


def test_a_span_that_states_its_words_can_be_explained(small_transformer):
    example = Example("Ada left", Span(0, 3, extra={"text": "Ada"}), Span(type="DCT"))
    assert {word.text for word in small_transformer.explain(example)[0].words} == {"Ada", "left"}


def test_the_calibration_error_weighs_bins_by_their_size():
    bins = reliability.bins_of([1.0, 0.9, 0.95, 0.55], [True, False, True, True])
    assert [each.examples for each in bins] == [1, 3]
    assert reliability.expected_error(bins) == pytest.approx((0.45 + 3 * (0.95 - 2 / 3)) / 4)


def test_a_report_does_not_replace_the_data(small_transformer, demo_test, tmp_path, capsys):
    data = tmp_path / "test.jsonl"
    data.write_text(before := json.dumps(demo_test[0].to_record()))
    flags = [f"--model_dir={small_transformer.path}", f"--data={data}", f"--report={data}"]
    assert (run(["evaluate", *flags]), data.read_text()) == (1, before)
    assert "is also the input. Choose another --report" in capsys.readouterr().err


def test_a_slice_with_no_relation_shows_no_score(small_transformer, root, capsys):
    data = root / "examples/demo/test.jsonl"
    assert run(["evaluate", f"--model_dir={small_transformer.path}", f"--data={data}"]) == 0
    rows = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["Place-Place", "14", "-", "no", "relations"] in rows
