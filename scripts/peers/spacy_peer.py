"""The extraction script that a user would write: spaCy's entities, then PyTorch for each pair.

python spacy_peer.py SPACY_MODEL FOLDER DOCUMENTS    prints its seconds and its number of pairs

The recogniser runs for its cost, but the pairs are those of the mentions that each document
carries, so that it has the same work as relation-tf without being trained on the data.
"""

import json
import sys
import time
from itertools import combinations
from pathlib import Path
from typing import Any

import spacy
from marked_text import Record
from torch_peer import Peer


def extract(nlp: Any, peer: Peer, documents: list[Record]) -> int:
    pairs = []
    for record, parsed in zip(documents, nlp.pipe(each["text"] for each in documents), strict=True):
        for sentence in parsed.sents:
            low, high = sentence.start_char, sentence.end_char
            inside = [
                {"start": each["start"] - low, "end": each["end"] - low}
                for each in record["mentions"]
                if low <= each["start"] and each["end"] <= high
            ]
            pairs += [
                {"text": sentence.text, "head": h, "tail": t} for h, t in combinations(inside, 2)
            ]
    return len(peer.predict(pairs))


if __name__ == "__main__":
    model, folder, data = sys.argv[1:]
    nlp = spacy.load(model, enable=["ner"])
    nlp.add_pipe("sentencizer", first=True)
    documents = [json.loads(line) for line in Path(data).read_bytes().splitlines()]
    peer = Peer(Path(folder), Peer.CHOICES[0])
    extract(nlp, peer, documents[:5])
    started = time.perf_counter()
    pairs = extract(nlp, peer, documents)
    print(json.dumps({"seconds": time.perf_counter() - started, "pairs": pairs}))
