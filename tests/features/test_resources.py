import hashlib
import io
import json
import tarfile

import numpy as np
import pytest
import smart_open

from relation_tf import RelationError
from relation_tf.features import conda, spacy_models, vector_files, vectors, wordnet
from relation_tf.features.parses import Parser

WORDS, TABLE = ["rain", "Paris", "café"], np.float32([[1, 0, 0], [0, 2, 0], [0, 0.5, -0.5]])


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("word2vec.txt", {}),
        ("word2vec.bin", {"binary": True}),
        ("no_line_ends.bin", {"binary": True, "end": b""}),
        ("word2vec.bin.gz", {"binary": True}),
        ("glove.txt", {"write_header": False}),
    ],
)
def test_each_kind_of_vectors_file(tmp_path, name, options):
    with smart_open.open(tmp_path / name, "wb") as file:
        file.write(b"3 3\n" * options.get("write_header", True))
        for word, row in zip(WORDS, TABLE, strict=True):
            values = row.tobytes() if options.get("binary") else " ".join(map(str, row)).encode()
            file.write(word.encode() + b" " + values + options.get("end", b"\n"))
    found = vector_files.read(tmp_path / name).look_up(["Rain", "paris", "café", "unknown"])
    np.testing.assert_array_equal(np.sign(found), [*np.sign(TABLE), [0, 0, 0]])


@pytest.mark.parametrize("header", ["", "2 2\n"])
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", " \r\n\r\n"),
        lambda text: text.replace(" ", "\t"),
    ],
)
def test_a_vectors_file_reads_the_same_however_it_was_saved(tmp_path, header, saved):
    (tmp_path / "vectors.txt").write_bytes(saved(f"{header}the 1 2\ncafé -3 4e0\n").encode())
    found = vector_files.read(tmp_path / "vectors.txt")
    assert (found.words, found.table.tolist()) == (["the", "café"], [[1, 2], [-3, 4]])


def test_vectors_that_miss_the_datas_words(caplog):
    own = vectors.of_words(WORDS, TABLE)
    own.check_coverage({"rain", "snow"})
    own.check_coverage({"rain", "snow", "hail"})
    assert [message[:17] for message in caplog.messages] == ["Only 1 of 3 words"]
    with pytest.raises(RelationError, match="none of the data's words"):
        own.check_coverage({"snow"})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no vectors"),
        (b"just some words\n", "line 1 "),
        (b"a 1 2\n\nb 1", "line 3 is not a word and 2 numbers"),
        (b"5 3\nrain 1 0 0\n", "after 1 of its 5"),
        (b"5 3\nrain \0\0\0\0", "after 0 of its 5"),
        (b"a nan 1\n", "not finite"),
    ],
)
def test_a_bad_vectors_file(tmp_path, content, cause):
    (tmp_path / "bad.txt").write_bytes(content)
    with pytest.raises(RelationError, match=f"Cannot read word vectors.*{cause}"):
        vector_files.read(tmp_path / "bad.txt")


def test_parses_are_cached_on_disk_without_their_text(tmp_path, monkeypatch):
    monkeypatch.setenv("RELATION_TF_CACHE", str(tmp_path))
    model = spacy_models.find("en_core_web_lg")
    parses = Parser(model, cached=True).parse(["Confidential words stay private."])
    assert b"Confidential" not in (tmp_path / "parses.sqlite").read_bytes()
    # With no model in its folder, only the cache can answer.
    absent = spacy_models.SpacyModel(model.name, model.version, tmp_path / "nothing")
    assert Parser(absent, cached=True).parse(parses) == parses


def test_wordnet_gives_supersenses_of_inflected_words():
    hypernym = wordnet.find().hypernym
    assert hypernym("Hammers", "NNS") == "noun.artifact"
    assert hypernym("ran", "VBD") == "verb.motion"
    assert hypernym("in", "IN") == hypernym("qzx", "NN") == ""


def test_a_folder_that_is_not_wordnet(tmp_path, monkeypatch):
    monkeypatch.setenv("RELATION_TF_WORDNET", str(tmp_path))
    with pytest.raises(RelationError, match="Cannot read WordNet"):
        wordnet.find()


@pytest.fixture
def channel(file_server, monkeypatch):
    """A conda channel on loopback, with one package. Gives the package's file."""
    folder, address, _ = file_server
    package = folder / "noarch" / "toy-1.0-0.tar.bz2"
    package.parent.mkdir()
    with tarfile.open(package, "w:bz2") as archive:
        for name in ("lib/wanted/data.txt", "lib/unwanted/data.txt"):
            entry = tarfile.TarInfo(name)
            entry.size = 2
            archive.addfile(entry, io.BytesIO(b"ok"))
    record = {"name": "toy", "version": "1.0", "build": "0", "build_number": 0, "depends": []}
    record["sha256"] = hashlib.sha256(package.read_bytes()).hexdigest()
    index = {"info": {"subdir": "noarch"}, "packages": {package.name: record}}
    (package.parent / "repodata.json").write_text(json.dumps(index))
    monkeypatch.setattr(conda, "CHANNEL", address)
    return package


def test_a_package_is_fetched_in_part(channel, tmp_path):
    conda.fetch("toy ==1.0", "lib/wanted/", tmp_path / "cache/toy", "do without.")
    assert [path.name for path in (tmp_path / "cache/toy").iterdir()] == ["data.txt"]


def test_a_package_with_the_wrong_hash_leaves_nothing(channel, tmp_path):
    channel.write_bytes(channel.read_bytes()[:-1])
    with pytest.raises(RelationError, match=r"(?s)hash.*do without"):
        conda.fetch("toy ==1.0", "lib/wanted/", tmp_path / "cache/toy", "do without.")
    assert not [path for path in (tmp_path / "cache").iterdir() if path.is_dir()]
