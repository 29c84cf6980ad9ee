"""The calls that need no model."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from relation_tf.api.arguments import Inverses, PathName, pairing_for, path_of
from relation_tf.corpora import semeval, sources
from relation_tf.corpora.data import Data, all_examples, records_of, source_of
from relation_tf.corpora.files import File
from relation_tf.corpora.output import Output
from relation_tf.corpora.sources import Source
from relation_tf.errors import located
from relation_tf.examples import Example

if TYPE_CHECKING:  # They bring in NumPy, which reading should not wait for.
    from relation_tf.evaluation.scores import Scores
    from relation_tf.inspection.survey import Survey


def read(
    source: Source | PathName,
    *,
    format: str | None = None,
    columns: str | Mapping[str, str] = "",
    negative_label: str | None = None,
    inverse: Inverses = "",
) -> list[Example]:
    """The examples of a file, a folder, `-` for standard input, or a named corpus."""
    if not isinstance(source, Source):
        source = replace(Source.of(source), format=format, columns=columns)
    return sources.read(source, pairing_for("convert", negative_label, inverse))


def convert(
    data: Data,
    to: str | None = None,
    out: PathName | None = None,
    *,
    negative_label: str | None = None,
    inverse: Inverses = "",
) -> str | None:
    """Saves a source, examples or predictions in a format, or with no `out` gives the text."""
    output = Output.checked(to, out, source_of(data))
    records = records_of(data, pairing_for("convert", negative_label, inverse))
    if output.path is None:
        return b"".join(output.text(records, negative_label)).decode()
    output.save(records, negative_label)
    return None


def inspect(
    data: Data,
    dev: Data | None = None,
    *,
    negative_label: str | None = None,
    inverse: Inverses = "",
) -> Survey:
    """Statistics of the data, and its problems, each with what to do about it."""
    from relation_tf.inspection.survey import Survey

    pairing = pairing_for("convert", negative_label, inverse)
    examples = all_examples(data, pairing)
    held = [] if dev is None else all_examples(dev, pairing.after(examples))
    return Survey.of(examples, held, negative_label, pairing.inverses)


def score_answers(answers: PathName, key: PathName) -> Scores:
    """The official SemEval-2010 Task 8 scores of an answer file against a key."""
    from relation_tf.evaluation import scores

    by_id = []
    for name, path in (("answers", answers), ("key", key)):
        with located(str(path)):
            by_id.append(semeval.read_answers(File(str(path), path_of(path, name)).lines()))
    return scores.score_answers(*by_id)
