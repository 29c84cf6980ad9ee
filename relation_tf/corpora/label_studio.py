"""Label Studio's JSON export: tasks, whose annotations list regions and relations."""

import json
import logging
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from relation_tf.corpora.files import File, Placed
from relation_tf.corpora.json_records import Record, read_each
from relation_tf.corpora.memo import MEMO_KEY
from relation_tf.corpora.offsets import Claim, spans_of
from relation_tf.documents import Document, Link, Status, mention_named
from relation_tf.errors import RelationError, counted, listed
from relation_tf.examples import Span

logger = logging.getLogger(__name__)

_DIRECTIONS = ("right", "left", "bi")


def recognises(record: Record) -> bool:
    is_task = isinstance(record.get("data"), dict) and not record.has("text")
    return is_task or (record.has("annotation_id") and isinstance(record.get("label"), list))


def read(file: File) -> Placed[Document]:
    several: list[Record] = []
    yield from read_each(file, partial(_document, key=file.columns.get("text"), several=several))
    if several:
        logger.warning(
            "%s: %s with several annotations. The ground truth or else the latest is read.",
            *(file.name, counted(len(several), "task")),
        )


def write(documents: Iterable[Document]) -> Iterator[str]:
    """What no one has annotated goes under `predictions`, which Label Studio offers for review."""
    opening = "[\n"
    for document in documents:
        kind = "annotations" if document.status == "annotated" else "predictions"
        task = {
            "data": {"text": document.text, **({"document": document.id} if document.id else {})},
            kind: [{"result": [*_results(document)]}],
            "meta": {MEMO_KEY: document.memo},
        }
        yield opening + json.dumps(task, ensure_ascii=False)
        opening = ",\n"
    yield "[]\n" if opening == "[\n" else "\n]\n"


def _results(document: Document) -> Iterator[dict[str, Any]]:
    for at, span in enumerate(document.mentions):
        words = document.text[span.start : span.end]
        value = {"start": span.start, "end": span.end, "text": words, "labels": [span.type]}
        control = {"from_name": "label", "to_name": "text", "type": "labels"}
        yield {"id": f"m{at}", **control, "value": value}
    for link in document.links:
        ends = {"from_id": f"m{link.head}", "to_id": f"m{link.tail}"}
        yield {**ends, "type": "relation", "direction": "right", "labels": [link.label]}


def _document(task: Record, key: str | None, several: list[Record]) -> Document:
    if task.has("annotation_id") and not task.has("data"):
        raise RelationError("this is a JSON-MIN export, which has no relations. Export as JSON.")
    given = task.records("annotations") or task.records("completions")
    done = [each for each in given if not (each.get("was_cancelled") or each.get("skipped"))]
    several += [task] * (len(done) > 1)
    status: Status = "annotated" if done else "skipped" if given else "never annotated"
    # An export may list a prediction by its number alone.
    guesses = [Record(each) for each in task.values("predictions") if isinstance(each, dict)]
    ranked = sorted(
        done or guesses,
        key=lambda each: (bool(each.get("ground_truth")), each.name("updated_at") or ""),
    )
    results = ranked[-1].records("result") if ranked and status != "skipped" else []
    claims = _claims(results)
    text, mentions = _located(task.record("data"), key, [*claims.values()])
    positions = {identifier: at for at, identifier in enumerate(claims)}
    links = [link for each in results for link in _links(each, positions)]
    memo = task.record("meta").get(MEMO_KEY) if isinstance(task.get("meta"), dict) else None
    return Document(text, mentions, links, task.name("id"), status, memo=memo)


def _claims(results: Sequence[Record]) -> dict[str, Claim]:
    """A region's further results, such as a choice or a comment, repeat its id."""
    claims: dict[str, Claim] = {}
    for number, result in enumerate(results):
        value = result.record("value") if result.has("value") else None
        if value is None or not value.has("start"):
            continue
        if value.has("startoffset"):
            raise RelationError("its regions are in HTML or paragraphs. Annotate with <Text>.")
        identifier, types = result.name("id") or f" {number}", value.values("labels")
        if types or identifier not in claims:
            words = value.get("text") if result.name("type") != "textarea" else None
            claims[identifier] = Claim(
                f"region {identifier.strip()}",
                [(value.get("start"), value.get("end"))],
                words if isinstance(words, str) else None,
                {"type": str(types[0]) if types else None},
            )
    return claims


def _located(data: Record, key: str | None, claims: Sequence[Claim]) -> tuple[str, list[Span]]:
    """The project names its own key for the text, so it is the one that fits the regions."""
    strings = sorted((each for each in data.raw.values() if isinstance(each, str)), key=len)
    likely = [each for each in [data.get("text"), *strings[::-1]] if isinstance(each, str)]
    errors = []
    for text in [data.text(key.lower())] if key else dict.fromkeys(likely):
        try:
            return text, spans_of(text, claims)
        except RelationError as error:
            errors.append(error)
    raise errors[0] if errors else RelationError("its data holds no text. Export a text project.")


def _links(result: Record, positions: dict[str, int]) -> Iterator[Link]:
    if (result.name("type") or "").lower() != "relation":
        return
    head, tail = (mention_named(positions, result.name(end)) for end in ("from_id", "to_id"))
    if (direction := (result.name("direction") or "right").lower()) not in _DIRECTIONS:
        raise RelationError(f"a direction is not one of {listed(_DIRECTIONS)}. Correct it.")
    if direction == "left":
        head, tail = tail, head
    for label in result.values("labels") or [None]:
        yield Link(head, tail, Record({"label": label}).name("label"), direction == "bi")
