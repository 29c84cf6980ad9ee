"""The files of SemEval-2010 Task 8: marked sentences, and the official answer file.

A record is a line `id<TAB>"sentence"`. In labelled files its label and a `Comment:` line follow.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from relation_tf.corpora.files import File, Placed
from relation_tf.corpora.markers import MARKER, mark, parse_marked
from relation_tf.errors import RelationError, excerpt, located
from relation_tf.examples import Example, Prediction, answer_of, example_of

# Editors turn the tab into spaces, so a number or a following quote also sets the id apart.
_SENTENCE = re.compile(
    r'(?P<id>[^\t<"]+(?=\t)|\d+(?=\s)|[^\s<"]+(?=\s+"))\s+(?P<sentence>\S.*)', re.DOTALL
)
_COMMENT = re.compile(r"comment\s*:(.*)", re.IGNORECASE | re.DOTALL)
_NUMBERED = re.compile(r'\d+(\t|\s+")')
_QUOTED = re.compile(r'[^\s<"]+\s+"[^\t]*"')
_CUT = "If the file was cut short, copy it again."


def recognises(file: File) -> bool:
    """Plain marked lines may also start with a number, or with a label and a tab."""
    lines = [line.strip() for line in file.opening]
    first = next((line for line in lines if _is_sentence(line) or MARKER.search(line)), "")
    is_usual = _NUMBERED.match(first) and first.count("\t") <= 1
    return _is_sentence(first) and bool(
        is_usual or _QUOTED.fullmatch(first) or any(map(_COMMENT.match, lines))
    )


def _is_sentence(line: str) -> bool:
    match = _SENTENCE.fullmatch(line)
    if match is None or _COMMENT.fullmatch(line):
        return False
    return match["sentence"].startswith('"') or bool(MARKER.search(line))


def read(file: File) -> Placed[Example]:
    labelled = None
    labels: set[str] = set()
    for record in _records(file.lines()):
        example = _example(record)
        if labelled is None:
            labelled = example.label is not None
        elif labelled != (example.label is not None):
            raise RelationError(
                f"line {record[0][0]}: this sentence has {'no' if labelled else 'a'} label, "
                f"unlike those before it. Label every sentence or none. {_CUT}"
            )
        is_new = example.label not in labels
        labels.add(example.label or "")
        yield f"line {record[0][0]}", example
    if labelled and is_new:
        # A file cut inside its last label ends on the start of a label that it used before.
        number, last = record[-1]
        if last == example.label and sum(label.startswith(last) for label in labels) > 1:
            raise RelationError(f"line {number}: the label {excerpt(last)} breaks off. {_CUT}")


def write(records: Iterable[Example | Prediction]) -> Iterator[str]:
    """Writes marked sentences. A prediction is written with its predicted label."""
    for identifier, record in _identified(records):
        example, label = example_of(record), answer_of(record)
        with located(f"example {identifier}"):
            yield f'{identifier}\t"{_one_line(mark(example))}"\n'
        if label is not None:
            comment = f"Comment: {example.fields.get('comment', '')}".strip()
            yield f"{_one_line(label)}\n{_one_line(comment)}\n\n"


def write_answers(records: Iterable[Example | Prediction]) -> Iterator[str]:
    """Writes `id<TAB>label`: proposed answers for predictions, and a key for labelled examples."""
    written = set()
    for identifier, record in _identified(records):
        label = answer_of(record)
        if label is None:
            raise RelationError(
                f"Example {excerpt(identifier)} has no label. To answer it, use: "
                "relation-tf predict --to answers"
            )
        if identifier in written:
            raise RelationError(f"The id {excerpt(identifier)} occurs twice. Make the ids unique.")
        written.add(identifier)
        yield f"{identifier}\t{_one_line(label)}\n"


def read_answers(lines: Iterable[str]) -> dict[str, str]:
    """Reads an answer file or a key, as labels by id."""
    answers: dict[str, str] = {}
    for number, line in enumerate(lines, start=1):
        if not line.strip():
            continue
        columns = line.strip().split("\t" if "\t" in line else None, maxsplit=1)
        if len(columns) != 2 or columns[0] in answers:
            raise RelationError(
                f"line {number}: expected a new id, a tab and a label, not {excerpt(line)}."
            )
        answers[columns[0]] = columns[1].strip()
    return answers


def _records(lines: Iterable[str]) -> Iterator[list[tuple[int, str]]]:
    """Groups the numbered lines that belong to each sentence."""
    record: list[tuple[int, str]] = []
    for number, raw in enumerate(lines, start=1):
        line = raw.strip()
        if _is_sentence(line):
            if record:
                yield record
            record = [(number, line)]
        elif MARKER.search(line) and not _COMMENT.fullmatch(line):
            raise RelationError(f"line {number}: the sentence has no id. Put one and a tab first.")
        elif line and record:  # Anything before the first sentence is a title.
            record.append((number, line))
    if record:
        yield record


def _example(record: list[tuple[int, str]]) -> Example:
    (number, line), *rest = record
    match = _SENTENCE.fullmatch(line)
    assert match is not None
    sentence = match["sentence"]
    with located(f"line {number}"):
        if sentence.startswith('"') and sentence.count('"') == 1:
            raise RelationError(f"the sentence has no closing quote. Keep it on one line. {_CUT}")
        quoted = sentence.startswith('"') and sentence.endswith('"')
        if ('"\t"' if quoted else "\t") in sentence:
            raise RelationError(
                "the line has more than two columns. Keep the id and the quoted sentence on it, "
                "and put the label on the next line."
            )
        example = parse_marked(sentence[1:-1] if quoted else sentence)
    label, fields = None, {}
    for position, (number, line) in enumerate(rest):
        if comment := _COMMENT.fullmatch(line):
            fields = {"comment": comment[1].strip()} if comment[1].strip() else {}
        elif position > 0 or line.count("(") != line.count(")"):
            raise RelationError(
                f'line {number}: cannot read {excerpt(line)}. Expected id<TAB>"sentence", then '
                f"one label, then a Comment: line. {_CUT}"
            )
        else:
            label = line
    return replace(example, id=match["id"].strip(), label=label, fields=fields)


def _identified(
    records: Iterable[Example | Prediction],
) -> Iterator[tuple[str, Example | Prediction]]:
    for position, record in enumerate(records, start=1):
        yield re.sub(r'[\t\r\n<"]', "_", example_of(record).id or str(position)), record


def _one_line(text: str) -> str:
    return re.sub(r"[\t\r\n]", " ", text)
