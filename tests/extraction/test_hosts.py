"""Extraction inside spaCy and Apache Beam."""

import json
import shutil
import subprocess
import sys

import spacy
from spacy.tokens import DocBin, Span

TEXT = "It rained. Maria Okafor was born in Lisbon."
JOB = """
import json, logging, sys
import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions
from relation_tf.beam import Extract

model, source, out = sys.argv[1:]
options = PipelineOptions(
    ["--runner=FnApiRunner", "--direct_running_mode=multi_processing", "--direct_num_workers=2"]
)
logging.basicConfig(level=logging.INFO)
with beam.Pipeline(options=options) as job:
    found = job | beam.Create([*map(json.loads, open(source))]) | beam.Reshuffle() | Extract(model)
    found.relations | beam.Map(json.dumps) | "relations" >> beam.io.WriteToText(out + "/relations")
    found.faults | "faults" >> beam.io.WriteToText(out + "/faults")
"""


def test_the_spacy_component_fills_relations_and_survives_saving(small_transformer, tmp_path):
    copy = shutil.copytree(small_transformer.path, tmp_path / "model/1")
    expected = [each.to_record() for each in small_transformer.extract(TEXT)]
    nlp = spacy.blank("en")
    nlp.add_pipe("relation_tf", config={"model_dir": str(copy.parent)})
    assert nlp(TEXT)._.relations == expected != []
    nlp.to_disk(tmp_path / "pipeline")
    shutil.rmtree(copy)
    docs = list(spacy.load(tmp_path / "pipeline").pipe([TEXT, ""]))
    assert [doc._.relations for doc in docs] == [expected, []]
    assert DocBin(docs=docs, store_user_data=True).to_bytes()


def test_the_spacy_component_can_take_the_pipelines_entities(small_transformer):
    nlp = spacy.blank("en")
    nlp.add_pipe(
        "relation_tf", config={"model_dir": str(small_transformer.path), "mentions": "ents"}
    )
    doc = nlp.make_doc(TEXT)
    doc.ents = [Span(doc, 3, 5, "PERSON", kb_id="Q1"), Span(doc, 8, 9, "GPE")]
    assert ([each["head"]["id"] for each in nlp(doc)._.relations], nlp(TEXT)._.relations) == (
        ["Q1"],
        [],
    )


def test_beam_gives_the_commands_triples_and_loads_once_a_worker(small_transformer, root, tmp_path):
    lines = (root / "examples/demo/documents.jsonl").read_text().splitlines()[:30]
    records = [{key: json.loads(line)[key] for key in ("id", "text")} for line in lines]
    (tmp_path / "in.jsonl").write_text(
        "".join(json.dumps(r) + "\n" for r in [*records, {"text": 1}])
    )
    small_transformer.extract_to(tmp_path / "in.jsonl", tmp_path / "expected")
    arguments = [small_transformer.path, tmp_path / "in.jsonl", tmp_path]
    done = subprocess.run([sys.executable, "-c", JOB, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr

    def written(pattern):
        return [line for path in tmp_path.glob(pattern) for line in path.read_text().splitlines()]

    found, expected = (
        sorted(json.dumps(json.loads(e)) for e in written(p)) for p in ("relations-*", "expected")
    )
    assert (found == expected != [], len(written("faults-*"))) == (True, 1)
    loads = [line.split()[-1] for line in done.stderr.splitlines() if " in process " in line]
    assert len(loads) == len(set(loads)) == 2
