import csv
import gzip
import json
import shlex
import signal
import subprocess
import sys
import time

import networkx as nx
import pytest

import relation_tf
from relation_tf import Example, Prediction, Source, Span
from relation_tf.cli.main import run
from relation_tf.extraction import graph, timeline
from relation_tf.extraction.inputs import documents_of
from relation_tf.extraction.records import Extracted, Fault
from relation_tf.sentences import sentences_of

BORN, FOUNDED = "Maria Okafor was born in Lisbon.", "Ada Obi founded Larkspur Foods."
PUBMED = f"""<?xml version="1.0"?>
<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD PubMedArticle//EN" "pubmed.dtd">
<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID Version="1">7</PMID><Article>
<ArticleTitle>On <i>x</i>.</ArticleTitle><Abstract><AbstractText Label="A">{BORN}</AbstractText>
</Abstract></Article></MedlineCitation></PubmedArticle></PubmedArticleSet>""".encode()


@pytest.fixture
def command(capsys, tmp_path, monkeypatch, small_transformer):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "papers/old").mkdir(parents=True)
    (tmp_path / "papers/a.txt").write_text(f"{BORN}\r\n{FOUNDED}", "utf-8-sig", newline="")
    (tmp_path / "papers/old/b.md").write_text(BORN.replace("born", "\fborn"))
    start = f"extract --model_dir {small_transformer.path}"
    return lambda flags: (run(shlex.split(f"{start} {flags}")), *capsys.readouterr())


@pytest.mark.parametrize(
    ("name", "content", "columns"),
    [
        ("a.xml", PUBMED, ""),
        ("a.xml.gz", gzip.compress(PUBMED, mtime=0), ""),
        ("a.txt", f"7|t|On x.\r\n7|a|{BORN}\r\n".encode(), ""),
        ("piped", f"id,text\n7,On x. {BORN}\n".encode(), ""),
        ("piped", gzip.compress(PUBMED, mtime=0), ""),
        ("a.jsonl", json.dumps({"PMID": 7, "Abstract": f"On x. {BORN}"}).encode(), ""),
        ("a.csv", f"Papers\nid;year;text\n7;2020;On x. {BORN}\n".encode("utf-16"), ""),
        ("a.csv", f"Nr,Satz,text\n7,On x. {BORN},\n".encode(), "text=Satz,id=Nr"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_kind_of_input_gives_its_text_and_name(tmp_path, name, content, columns):
    (tmp_path / name).write_bytes(content)
    (document,) = documents_of(Source(tmp_path / name, columns=columns))
    assert (document.id, document.text) == ("7", f"On x. {BORN}")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", '{"text": "a\n{"text": "b"}\n'),
        ("a.jsonl", '{"text": "a", "mentions": [{"start": 0, "end": 9}]}\n{"text": "b"}\n'),
        ("a.csv", "id,text\n1,a,a\n2,b\n"),
        ("a.csv", 'id,text\n1,"a\n2,b\n'),
        ("a.txt", "1|t|a\n1\t5\t9\tx\tDrug\n\n2|t|b\n"),
    ],
)
def test_a_bad_document_does_not_hide_the_next(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    fault, document = documents_of(Source(tmp_path / name))
    assert (type(fault), f"{name}: line " in fault.message, document.text) == (Fault, True, "b")


def test_a_folder_is_read_to_its_end_and_a_bad_file_sets_the_status(command, tmp_path, caplog):
    status, printed, _ = command("--input papers")
    records = [json.loads(line) for line in printed.splitlines()]
    places = [(each["document"], each["offset"], each["predicted"]) for each in records]
    assert (status, places) == (
        0,
        [("a.txt", 0, "born_in"), ("a.txt", 34, "founded"), ("old/b.md", 0, "born_in")],
    )
    (tmp_path / "papers/0.txt").write_bytes(b"\0\1\2")
    status, again, message = command("--input papers")
    assert (status, again, "1 document could not be read" in message) == (1, printed, True)
    assert "0.txt: line 1: this is a binary file" in caplog.text


def test_a_failed_run_and_a_careless_out_destroy_nothing(command, tmp_path):
    (tmp_path / "kept.csv").write_text("id,text\n1,Lisbon\n")
    (tmp_path / "earlier").write_text("earlier")
    assert command("--input kept.csv --columns id=Nope --out earlier")[0] == 1
    assert command("--input papers --terms kept.csv --out kept.csv")[0] == 1
    assert (tmp_path / "earlier").read_text() + (
        tmp_path / "kept.csv"
    ).read_text() == "earlierid,text\n1,Lisbon\n"
    assert not list(tmp_path.glob(".*"))


def test_a_title_and_a_bullet_end_a_sentence(tmp_path):
    (tmp_path / "a.txt").write_text("7|t|On Acme\n7|a|Ada left.\n")
    (document,) = documents_of(Source(tmp_path / "a.txt"))
    assert sentences_of(document.text) == [(0, 7), (7, 17)]
    assert sentences_of("- Ada left\r\n- Acme\nclosed") == [(0, 10), (10, 25)]


def test_the_table_and_the_graphs_hold_the_same_relations(command, tmp_path):
    for flags in ("--out a.csv", "--out a.graphml", "--to neo4j --out neo"):
        assert command(f"--input papers {flags}")[0] == 0
    rows = relation_tf.read("a.csv")
    assert [each.extra["predicted"] for each in rows] == ["born_in", "founded", "born_in"]
    merged = nx.read_graphml("a.graphml")
    names = dict(merged.nodes(data="name"))
    edges = {(names[h], e["label"], names[t], e["count"]) for h, t, e in merged.edges(data=True)}
    assert edges == {
        ("Maria Okafor", "born_in", "Lisbon", 2),
        ("Ada Obi", "founded", "Larkspur Foods", 1),
    }
    with open("neo/nodes.csv") as nodes, open("neo/relationships.csv") as links:
        assert {row[":ID"]: row["name"] for row in csv.DictReader(nodes)} == names
        first = next(csv.DictReader(links))
    assert (first[":TYPE"], first["count:int"], f"[a.txt, 0] {BORN}" in first["evidence"]) == (
        "born_in",
        "2",
        True,
    )
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "a.csv",
        "a.graphml",
        "neo",
        "papers",
    ]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--input papers --out papers/a.txt", "inside the input"),
        ("--input papers/a.txt --out papers/a.txt", "also the input"),
        ("--input absent --out x", "no such file"),
        ("--input papers --to timeline", "BEFORE or AFTER"),
        ("--input papers --mentions terms", "needs --terms"),
        ("--input papers --mentions ner", "Unknown source"),
        ("--input papers --to neo4j", "Name a folder"),
    ],
)
def test_a_wrong_flag_is_refused_and_leaves_nothing(command, tmp_path, flags, cause):
    status, printed, message = command(flags)
    assert (status, printed, cause in message) == (1, "", True)
    assert [path.name for path in tmp_path.iterdir()] == ["papers"]


def test_a_killed_run_goes_on_with_nothing_lost_or_doubled(
    command, tmp_path, small_transformer, caplog
):
    texts = (f"{BORN} It was day {number}." for number in range(2200))
    (tmp_path / "in.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    flags, journal = (
        "--input in.jsonl --out out.jsonl",
        tmp_path / ".out.jsonl.partial/journal.jsonl",
    )
    start = [sys.executable, "-X", "importtime", "-m", "relation_tf", "extract"]
    with (
        open(tmp_path / "log", "w") as log,
        subprocess.Popen(
            [*start, "--model_dir", small_transformer.path, *flags.split()], stderr=log
        ) as process,
    ):
        while process.poll() is None and not (journal.exists() and journal.stat().st_size > 5000):
            time.sleep(0.005)
        process.kill()
    assert (process.returncode, (tmp_path / "out.jsonl").exists()) == (-signal.SIGKILL, False)
    assert "tensorflow" not in (tmp_path / "log").read_text()
    journal.write_bytes(journal.read_bytes()[:-9])
    with caplog.at_level("INFO"):
        assert command(flags)[0] == 0
    records = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert [each.pop("document") for each in records] == [f"in.jsonl:{n + 1}" for n in range(2200)]
    assert ("Going on after" in caplog.text, records[0] == records[-1]) == (True, True)
    assert not journal.parent.exists()


def relation(head, label, tail, score=0.9, **details):
    text = "a b c d"
    spans = (Span(text.index(word), text.index(word) + 1, **details) for word in (head, tail))
    return Prediction(Example(text, *spans, extra={"offset": 10}), label, score, {label: score})


def test_mentions_merge_by_concept():
    found = Extracted(
        "1", "", [], [relation("a", "r", "b", id="X"), relation("c", "r", "d", id="X")]
    )
    merged = graph.graph_of([found])
    assert ([*merged.nodes(data="count")], [*merged.edges(data="count")]) == (
        [("n0", 4)],
        [("n0", "n0", 2)],
    )


@pytest.mark.parametrize(
    ("links", "ranks", "dropped"),
    [
        (["b BEFORE c", "b AFTER a", "c BEFORE a"], {"a": 1, "b": 2, "c": 3}, ["BEFORE"]),
        (["c BEFORE a", "a SIMULTANEOUS b", "b BEFORE c"], {"c": 1, "a": 2, "b": 2}, ["BEFORE"]),
        (
            ["a BEFORE b", "c IS_INCLUDED b", "c SIMULTANEOUS a"],
            {"a": 1, "b": 2, "c": 3},
            ["SIMULTANEOUS"],
        ),
        (["a INCLUDES b", "a BEFORE c", "b BEFORE c"], {"a": 1, "b": 2, "c": 3}, []),
    ],
)
def test_a_timeline_drops_the_weakest_link_of_a_cycle(links, ranks, dropped):
    relations = [relation(*link.split(), 0.9 - at / 10) for at, link in enumerate(links)]
    found = timeline.timeline_of(Extracted("1", "", [], relations[::-1]))
    assert {"a b c d"[each["start"] - 10]: each["rank"] for each in found["events"]} == ranks
    assert [(each["predicted"], round(each["score"], 1)) for each in found["dropped"]] == [
        (each, 0.7) for each in dropped
    ]
