"""Documents as a brat collection, with the `annotation.conf` that lets brat edit them."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from relation_tf.corpora.brat import MEMO
from relation_tf.corpora.memo import MEMO_KEY
from relation_tf.documents import Document
from relation_tf.examples import VISIBLE

_ONE_LINE = re.compile(rf"{VISIBLE}(?:[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]*{VISIBLE})?")
_LONGEST_NAME = 100


class _Names(dict[str, str]):
    """The name in brat of each label or type: it allows letters, digits, `_` and `-`."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def __missing__(self, name: str) -> str:
        self[name] = self.fresh(re.sub(r"[^A-Za-z0-9_-]+", "_", name))
        return self[name]

    def fresh(self, name: str) -> str:
        """Different from all earlier ones, also where letter case is ignored."""
        chosen = name[:_LONGEST_NAME]
        while chosen.casefold() in self._taken:
            chosen = f"{chosen}_{len(self._taken)}"
        self._taken.add(chosen.casefold())
        return chosen


def save(documents: Iterable[Document], folder: Path) -> None:
    folder.mkdir()
    documents, names, stems = list(documents), _Names(), _Names()
    types = sorted({str(span.type) for each in documents for span in each.mentions})
    labels = sorted({str(link.label) for each in documents for link in each.links})
    configuration = [
        *("[entities]", *(names[each] for each in types), "", "[relations]"),
        "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>",
        *(f"{names[each]}\tArg1:<ENTITY>, Arg2:<ENTITY>" for each in labels),
        *("", "[events]", "", "[attributes]", ""),
    ]
    files = {"annotation.conf": "\n".join(configuration)}
    originals = {safe: name for name, safe in names.items() if safe != name}
    for number, document in enumerate(documents, start=1):
        unnamed = f"{number:0{len(str(len(documents)))}}"
        stem = stems.fresh(re.sub(r"^\.|[^\w.-]", "_", (document.id or unnamed)[:50]))
        files[f"{stem}.txt"] = document.text
        files[f"{stem}.ann"] = "".join(f"{line}\n" for line in _annotations(document, names))
        if isinstance(document.memo, dict):
            files[stem + MEMO] = json.dumps({MEMO_KEY: document.memo | {"names": originals}}) + "\n"
    for name, content in files.items():
        (folder / name).write_text(content, "utf-8", "backslashreplace", newline="")


def _annotations(document: Document, names: _Names) -> Iterator[str]:
    extras: dict[str, Mapping[str, Any]] = {}
    for number, span in enumerate(document.mentions, start=1):
        # brat's line cannot hold a line break, so a mention falls into parts there.
        parts = [each for part in span.ranges for each in _ONE_LINE.finditer(document.text, *part)]
        ranges = ";".join(f"{each.start()} {each.end()}" for each in parts)
        yield f"T{number}\t{names[str(span.type)]} {ranges}\t{' '.join(each[0] for each in parts)}"
        extras[f"T{number}"] = span.extra
    for number, link in enumerate(document.links, start=1):
        yield f"R{number}\t{names[str(link.label)]} Arg1:T{link.head + 1} Arg2:T{link.tail + 1}"
        extras[f"R{number}"] = link.extra
    notes = [(target, extra["note"]) for target, extra in extras.items() if extra.get("note")]
    for number, (target, note) in enumerate(notes, start=1):
        yield f"#{number}\tAnnotatorNotes {target}\t{' '.join(str(note).split())}"
