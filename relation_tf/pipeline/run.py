"""Takes a config through the stages, and keeps the record."""

import logging
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from importlib.metadata import version
from pathlib import Path

from relation_tf.bundles import versions
from relation_tf.bundles.bundle import Bundle
from relation_tf.bundles.predictor import Predictor
from relation_tf.corpora import listing
from relation_tf.errors import RelationError, located
from relation_tf.inspection.statistics import changes
from relation_tf.pipeline import blessing, repository, stages
from relation_tf.pipeline.cache import Cache, key_of, locked
from relation_tf.pipeline.config import Config
from relation_tf.pipeline.lineage import Lineage, Run
from relation_tf.storage import checksum
from relation_tf.tuning.space import Space

logger = logging.getLogger(__name__)


def run(file: Path) -> Run:
    config = Config.read(file)
    versions.check_writable(config.out)
    with locked(config.work / ".lock"):
        cache, (started, record) = Cache(config.work / "cache"), _new_record(config)
        lineage = Lineage(started=started, stages=cache.stages)
        try:
            ingested = _checked_data(config, cache, lineage)
            candidate = _candidate(config, cache, lineage, ingested)
            report = _decided(cache, lineage, ingested, candidate, config.out)
        except BaseException as error:
            # Not its message, which may quote the data.
            lineage.reason = f"It stopped with {type(error).__name__}."
            raise
        finally:
            lineage.save(record)
        return Run(lineage, record, config.out, report)


def roll_back(file: Path, to: int | None) -> Run:
    """It does not wait for a run that is training, only for one that is pushing."""
    config = Config.read(file)
    out, (started, record) = config.out, _new_record(config)
    if not repository.live_version(out):
        raise RelationError(f"{out} holds no version to roll back. Run the pipeline first.")
    with repository.held(out) as live:
        assert live
        target = repository.earlier(out, live) if to is None else versions.newest(out / str(to))
        if target == live:
            raise RelationError(f"Version {to} is live already. Name another with --to.")
        bundle, lineage = Bundle.open(target), repository.restored(target, live, started)
        Predictor.of(bundle).warm_up()
        lineage.version = repository.push(bundle, lineage, out)
    lineage.save(record)
    return Run(lineage, record, out)


def _new_record(config: Config) -> tuple[str, Path]:
    """The time, and the file for a run that starts now."""
    config.work.mkdir(parents=True, exist_ok=True)
    (config.work.parent / ".gitignore").write_text("*\n")  # The cache holds the user's data.
    now = datetime.now(UTC)
    return now.isoformat(timespec="seconds"), config.work / "runs" / f"{now:%Y%m%d-%H%M%S-%f}.json"


def _checked_data(config: Config, cache: Cache, lineage: Lineage) -> Path:
    """Ingest, statistics and validate. Later stages depend on the examples, not their files."""
    key = _files_key(config)

    def ingest(folder: Path) -> None:
        stages.ingest(config, folder)
        if _files_key(config) != key:
            raise RelationError("The data changed while it was read. Run again once it is saved.")

    ingested = cache.result("ingest", key, ingest)
    lineage.hashes = {split: checksum(path) for split, path in stages.files_in(ingested).items()}
    examples = key_of(lineage.hashes)
    described = cache.result("statistics", examples, partial(stages.statistics, config, ingested))
    lineage.statistics = found = stages.statistics_in(described)
    checks = key_of(examples, config.keys.whole_words)
    cache.result("validate", checks, partial(stages.validate, config, ingested))

    notes = changes(found["data"].counts, found["test"], "the training data")
    lineage.notes = [f"The test data {note}" for note in notes]
    if live := repository.live_version(config.out):
        earlier, summary = Lineage.of_version(live), _live_bundle(live).manifest.data
        known = earlier and earlier.statistics.get("data")
        counts = known.counts if known else {"labels": summary.label_counts}
        notes = changes(counts, found["data"], f"the data of version {live.name}")
        lineage.notes += [f"The training data {note}" for note in notes]
    for note in lineage.notes:
        logger.warning(note)
    return ingested


def _files_key(config: Config) -> str:
    """With the release, whose readers may differ from another's."""
    keys = config.keys
    files = {split: listing.paths_of(source) for split, source in config.sources.items()}
    reading = [keys.format, keys.columns, keys.negative_label, config.inverses]
    sheets = [Path(source).name.partition(":")[2] for source in config.sources.values()]
    return key_of(files, sheets, reading, version("relation-tf"))


def _recipe(config: Config, hashes: dict[str, str]) -> str:
    keys = config.keys
    data = {split: each for split, each in hashes.items() if split != "test"}
    task = [keys.seed, keys.negative_label, config.inverses, keys.metric]
    if not keys.tune:
        return key_of(data, task, config.model, config.settings)
    space = Space.unchecked(config.beside(keys.tune.space))
    search = [keys.tune.tuner.lower(), keys.tune.max_trials, space.stop_early]
    return key_of(data, task, space.model, [*map(space.settings, space.axes())], search)


def _candidate(config: Config, cache: Cache, lineage: Lineage, ingested: Path) -> Bundle:
    """Transform, tune and train. A live version stands in for a cache that was deleted."""
    lineage.recipe = key = _recipe(config, lineage.hashes)
    live, tuning = repository.live_version(config.out), bool(config.keys.tune)
    if live and (earlier := Lineage.of_version(live)) and earlier.recipe == key:
        cache.mark("cached", "transform", *["tune"] * tuning, "train")
        bundle = _live_bundle(live)
    else:
        split = cache.result("transform", key, partial(stages.transform, config, ingested))
        train = partial(stages.train, config, ingested, split)
        if tuning:
            search = partial(stages.tune, config, ingested, split)
            train = partial(stages.adopt, config, cache.result("tune", key, search, resumes=True))
        trained = cache.result("train", key, train)
        with located(f"To train again, delete {trained}"):
            bundle = Bundle.open(trained / "1")
    manifest = bundle.manifest
    lineage.model, lineage.seed = manifest.model, manifest.seed
    lineage.settings, lineage.libraries = manifest.settings, manifest.libraries
    return bundle


def _decided(
    cache: Cache, lineage: Lineage, ingested: Path, candidate: Bundle, out: Path
) -> Path | None:
    """Evaluate, bless and push, while no other run can. Gives the report, if there is one."""
    with repository.held(out) as live:
        earlier = (live and Lineage.of_version(live)) or Lineage(started="")
        lineage.live, lineage.withdrawn = versions.number(live) if live else None, earlier.withdrawn
        is_live = earlier.recipe == lineage.recipe
        if lineage.recipe in earlier.withdrawn:
            cache.mark("skipped", "evaluate", "bless", "push")
            remedy = repository.way_back(out, lineage.recipe)
            lineage.reason = f"This model was rolled back.{remedy}"
            return None
        if is_live and earlier.hashes == lineage.hashes:
            cache.mark("cached", "evaluate", "bless", "push")
            lineage.scores, lineage.blessed = earlier.scores, True
            lineage.reason = f"Nothing has changed since version {lineage.live}."
            return None
        rival = _live_bundle(live) if live and not is_live else None
        models = [each.manifest.files for each in (candidate, rival) if each]
        evaluate = partial(stages.evaluate, ingested, candidate, rival)
        evaluated = cache.result("evaluate", key_of(models, lineage.hashes["test"]), evaluate)
        scores, negative = stages.scores_in(evaluated), candidate.manifest.labels.negative
        lineage.scores = scores.to_record()
        lineage.blessed, lineage.reason = blessing.verdict(scores, negative)
        cache.mark(cache.stages["evaluate"], "bless")
        if lineage.blessed and not is_live:
            cache.begin("push")
            done = replace(lineage, stages={**cache.stages, "push": "ran"})
            lineage.version = repository.push(candidate, done, out)
        cache.mark("ran" if lineage.version else "cached" if is_live else "skipped", "push")
        return evaluated / stages.REPORT


def _live_bundle(live: Path) -> Bundle:
    try:
        return Bundle.open(live)
    except RelationError as error:
        raise RelationError(
            f"No model can be tested against the live one. {error} Or use --rollback."
        ) from None
