import functools
import http.server
import itertools
import os
import shutil
import threading
from dataclasses import replace
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

import relation_tf
from relation_tf.corpora.markers import parse_marked
from relation_tf.features import encoders, spacy_models, wordnet
from relation_tf.startup import import_tensorflow
from relation_tf.storage import cache_folder

settings.register_profile(
    "seeded", derandomize=True, max_examples=150, deadline=None, database=None
)
settings.load_profile("seeded")
if "PYTEST_XDIST_WORKER" in os.environ:  # The workers already fill the cores.
    for pool in ("TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS", "OMP_NUM_THREADS"):
        os.environ.setdefault(pool, "1")
import_tensorflow()

from tests.tf_serving import StandIn  # noqa: E402

ROOT = Path(__file__).parent.parent
QUICK = {"epochs": 2, "word_units": 48, "symbol_units": 12, "context_maps": 32, "batch_size": 32}
SMALL_TRANSFORMER = {"epochs": 3, "layers": 2, "batch_size": 16, "enough_steps": 1, "shared": "off"}


def pytest_configure():
    """Fetches the language resources once, before the workers start."""
    spacy_models.find("en_core_web_lg")
    spacy_models.find("en_core_web_sm")
    wordnet.find()
    encoders.find("sentence-transformers/all-MiniLM-L6-v2")


def pytest_collection_modifyitems(items):
    """The tests that train go first, so that the workers end together."""
    items.sort(
        key=lambda item: item.path.parent.name in {"tests", "corpora", "evaluation", "features"}
    )


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Uses the language resources in the user's cache, and keeps all else out of it."""
    spacy_folder = spacy_models.find("en_core_web_lg").folder
    wordnet_folder = os.environ.get("RELATION_TF_WORDNET") or cache_folder() / "wordnet"
    small, cache = spacy_models.find("en_core_web_sm").folder, tmp_path_factory.mktemp("cache")
    (cache / "spacy").mkdir()
    (cache / "spacy" / small.name).symlink_to(small)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RELATION_TF_SPACY", str(spacy_folder))
        patch.setenv("RELATION_TF_WORDNET", str(wordnet_folder))
        patch.setenv("RELATION_TF_CACHE", str(cache))
        yield


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def public_data():
    folder = os.environ.get("RELATION_TF_DATA")
    if not folder:
        pytest.skip("RELATION_TF_DATA does not name a folder of public corpora")
    return Path(folder)


@pytest.fixture(scope="session")
def demo():
    return relation_tf.read(ROOT / "examples/demo/train.jsonl")


@pytest.fixture(scope="session")
def demo_test():
    return relation_tf.read(ROOT / "examples/demo/test.jsonl")


@pytest.fixture(scope="session")
def directed(demo):
    """The demo corpus in SemEval's manner: the head comes first, and labels carry direction."""

    def head_first(example):
        direction = "(e1,e2)" if example.head_first else "(e2,e1)"
        label = "Other" if example.label == "no_relation" else example.label + direction
        return replace(example if example.head_first else example.swapped(), label=label)

    return [head_first(example) for example in demo]


@pytest.fixture(scope="session")
def events():
    """Pairs of events whose order follows from their tenses. Each document has its own verbs."""
    verbs = "walk jump talk call work play wait look help shout paint cook climb knock kick pull"
    forms = ("had {0}{1}ed{2}", "{0}{1}ed{2}", "is {0}{1}ing{2}", "will {0}{1}{2}")
    examples = []
    for one, other in itertools.batched(verbs.split(), 2, strict=True):
        for (early, first), (late, second) in itertools.product(enumerate(forms), repeat=2):
            head, tail = first.format("<e1>", one, "</e1>"), second.format("<e2>", other, "</e2>")
            label = "BEFORE" if early < late else "AFTER" if early > late else "VAGUE"
            for joint in (". The", ", and the"):
                example = parse_marked(f"The boy {head} at home{joint} girl {tail} outside.")
                spans = (replace(span, type="EVENT") for span in (example.head, example.tail))
                examples.append(relation_tf.Example(example.text, *spans, label, document=one))
    return examples


@pytest.fixture(scope="session")
def train_quickly(tmp_path_factory):
    def train(examples, settings=None, **options):
        options.setdefault("out", tmp_path_factory.mktemp("model"))
        return relation_tf.train(
            examples, "drnn", settings={**QUICK, "tagger": False, **(settings or {})}, **options
        )

    return train


@pytest.fixture(scope="session")
def train_once(tmp_path_factory):
    """The first worker that needs a model trains it for all."""
    folder = tmp_path_factory.getbasetemp()
    common = folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder

    def train(name, examples, model="drnn", settings=None):
        with FileLock(common / f"{name}.lock"):
            if (common / name / "1").exists():
                return relation_tf.load(common / name)
            settings = settings or {**QUICK, "epochs": 5}
            return relation_tf.train(examples, model, out=common / name, settings=settings)

    return train


@pytest.fixture(scope="session")
def small_transformer(demo, train_once):
    return train_once("transformer", demo, "transformer", SMALL_TRANSFORMER)


@pytest.fixture
def tf_serving():
    with StandIn() as server:
        yield server


@pytest.fixture(scope="session")
def demo_model(demo, train_once):
    return train_once("demo", demo)


@pytest.fixture(scope="session")
def directed_model(directed, train_once):
    return train_once("directed", directed)


@pytest.fixture
def bundle_copy(demo_model, tmp_path):
    return shutil.copytree(demo_model.path, tmp_path / "copy" / "1")


@pytest.fixture
def file_server(tmp_path):
    """A loopback HTTP server. Gives its folder, its address, and the paths asked for so far."""
    folder, asked = tmp_path / "served", []
    folder.mkdir()

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *arguments):
            asked.append(self.path)

    handler = functools.partial(Handler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield folder, f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()
