"""One run of `extract`: a source in, a file or a stream out, and a count of what went wrong."""

import logging
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from relation_tf.corpora import listing
from relation_tf.corpora.output import Output, checked_path
from relation_tf.corpora.sources import Source
from relation_tf.errors import RelationError
from relation_tf.extraction import journal
from relation_tf.extraction.extractor import Extractor, Options
from relation_tf.extraction.inputs import documents_of
from relation_tf.extraction.outputs import WRITERS
from relation_tf.extraction.records import Extracted, Fault
from relation_tf.progress import progress_bar
from relation_tf.storage import checksum

logger = logging.getLogger(__name__)


@dataclass
class Summary:
    documents: int = 0
    relations: int = 0
    faults: list[str] = field(default_factory=list)
    """Why each bad document could not be read."""

    def counting(self, results: Iterable[Extracted | Fault], shown: bool) -> Iterator[Extracted]:
        with progress_bar("Documents", None, shown) as advance:
            for found in results:
                advance()
                if isinstance(found, Fault):
                    self.faults.append(found.message)
                    logger.error("%s", found.message)
                    continue
                for note in found.notes:
                    logger.warning("%s: %s", found.id, note)
                self.documents += 1
                self.relations += len(found.relations)
                yield found
        if self.faults and not self.documents:  # Which also keeps an earlier output.
            raise RelationError(f"No document could be read. {self.faults[0]}")


def checked_output(to: str | None, out: Path | None, source: Source) -> Output:
    folder = Path(source.name).expanduser()
    if out and folder.is_dir() and out.resolve().is_relative_to(folder.resolve()):
        raise RelationError(f"{out} is inside the input, and would be read. Choose another --out.")
    if not folder.is_dir():
        listing.paths_of(source.name)  # It refuses a wrong path.
    return Output.checked(to, out, None if folder.is_dir() else source, WRITERS)


def run(
    extractor: Extractor,
    options: Options,
    source: Source,
    output: Output,
    stream: IO[bytes] | None = None,
) -> Summary:
    """Writes to the output's path, and can then resume, or else to `stream`."""
    manifest, summary = extractor.predictor.bundle.manifest, Summary()
    if output.writer is WRITERS["timeline"] and not manifest.labels.temporal:
        raise RelationError("A timeline needs a model with BEFORE or AFTER. Choose another --to.")
    if options.terms and output.path and output.path.is_file():
        checked_path(output.path, Source(options.terms), "--out")
    documents = documents_of(source)
    if output.path is None:
        assert stream
        found = summary.counting(extractor.extract(documents), shown=not sys.stdout.isatty())
        stream.writelines(output.text(found))
        return summary
    recipe = repr(
        [manifest.files, manifest.extraction, options, options.terms and checksum(options.terms)]
    )
    with journal.work_folder(output.path) as folder:
        results = journal.resumed(extractor, documents, folder, recipe)
        output.save(summary.counting(results, shown=True), staged_in=folder)
    return summary
