import hashlib
import tracemalloc
import zipfile

import pytest

import relation_tf
from relation_tf import RelationError
from relation_tf.corpora import files, named, tbdense
from relation_tf.corpora.pinned import PinnedFile

CONTENT = b'1\t"<e1>Rain</e1> caused a <e2>flood</e2>."\r\nOther\r\nComment:\r\n\r\n'


@pytest.fixture
def pinned(file_server, monkeypatch, tmp_path):
    folder, address, asked = file_server
    file = PinnedFile("toy/a.txt", f"{address}/a.txt", hashlib.sha256(CONTENT).hexdigest())
    monkeypatch.setitem(named.CORPORA, "toy", {"train": [named.Part(file)]})
    monkeypatch.setenv("RELATION_TF_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("RELATION_TF_DATA", raising=False)
    return folder / "a.txt", asked


def test_a_named_corpus_is_downloaded_once(pinned):
    served, asked = pinned
    served.write_bytes(CONTENT)
    assert (
        relation_tf.read("toy:train") == relation_tf.read("toy:train") == relation_tf.read(served)
    )
    assert asked == ["/a.txt"]


def test_a_download_with_the_wrong_hash_is_refused_and_not_kept(pinned, tmp_path):
    pinned[0].write_bytes(CONTENT.replace(b"Rain", b"Snow"))
    with pytest.raises(RelationError, match="hash is not the pinned one"):
        relation_tf.read("toy:train")
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


def test_a_failed_download_says_how_to_do_without(pinned):
    with pytest.raises(RelationError, match=r"(?s)404.*RELATION_TF_DATA"):
        relation_tf.read("toy:train")


def test_the_data_folder_replaces_the_download(pinned, tmp_path, monkeypatch):
    (tmp_path / "toy").mkdir()
    (tmp_path / "toy/a.txt").write_bytes(CONTENT)
    monkeypatch.setenv("RELATION_TF_DATA", str(tmp_path))
    assert len(relation_tf.read("toy:train")) == 1
    assert pinned[1] == []


def test_an_unknown_split_lists_the_known_ones():
    with pytest.raises(RelationError, match="semeval2010:train, semeval2010:test"):
        relation_tf.read("semeval2010:dev")


def test_a_folder_is_read_in_name_order(tmp_path, demo):
    relation_tf.convert(demo[2:4], out=tmp_path / "b.jsonl")
    relation_tf.convert(demo[:2], out=tmp_path / "a.JSONL")
    (tmp_path / "README.md").write_text("Notes")
    assert relation_tf.read(tmp_path) == demo[:4]


def test_a_file_past_the_limit_is_refused(tmp_path):
    with open(tmp_path / "big.jsonl", "wb") as file:
        file.truncate(files.MAX_FILE_BYTES + 1)
    with pytest.raises(RelationError, match="limit"):
        relation_tf.read(tmp_path / "big.jsonl")


def test_an_archive_is_read_as_a_folder(tmp_path, demo):
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        archive.writestr("export/b.csv", relation_tf.convert(demo[2:4], "csv"))
        archive.writestr("export/a.jsonl", relation_tf.convert(demo[:2]))
        archive.writestr("__MACOSX/export/._a.jsonl", b"\0")
    assert relation_tf.read(tmp_path / "export.zip") == demo[:4]
    (tmp_path / "cut.zip").write_bytes((tmp_path / "export.zip").read_bytes()[:-40])
    with pytest.raises(RelationError, match=r"cut\.zip: .*Copy it again"):
        relation_tf.read(tmp_path / "cut.zip")


@pytest.mark.parametrize("member", ["a.jsonl", "[Content_Types].xml"])
def test_an_archive_or_workbook_that_unpacks_too_far_is_refused(tmp_path, member):
    with zipfile.ZipFile(tmp_path / "bomb", "w") as archive:
        archive.writestr(member, "")
        archive.getinfo(member).file_size = files.MAX_FILE_BYTES + 1
    with pytest.raises(RelationError, match="unpacks to more than the limit"):
        relation_tf.read(tmp_path / "bomb")


@pytest.mark.parametrize("suffix", ["jsonl", "csv"])
def test_converting_holds_a_bounded_number_of_examples(tmp_path, demo, suffix, monkeypatch):
    monkeypatch.setattr("relation_tf.corpora.sources.AHEAD", 50)
    peaks = []
    for copies in (15, 60):
        relation_tf.convert(demo[:100] * copies, out=tmp_path / f"in.{suffix}")
        tracemalloc.start()
        relation_tf.convert(tmp_path / f"in.{suffix}", out=tmp_path / f"out.{suffix}")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]


def test_output_never_replaces_its_own_input(tmp_path):
    (tmp_path / "a.txt").write_bytes(CONTENT)
    (tmp_path / "link.txt").symlink_to(tmp_path / "a.txt")
    with pytest.raises(RelationError, match="also the input"):
        relation_tf.convert(tmp_path / "a.txt", "answers", tmp_path / "link.txt")
    assert (tmp_path / "a.txt").read_bytes() == CONTENT


def test_a_failed_conversion_leaves_the_earlier_output(tmp_path, demo):
    (tmp_path / "out.txt").write_text("earlier")
    with pytest.raises(RelationError, match="no label"):
        relation_tf.convert([demo[0], demo[1].swapped()], "answers", tmp_path / "out.txt")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_every_corpus_has_its_pinned_hashes(public_data):
    pins = {part.file for corpus in named.CORPORA for part in named.parts(f"{corpus}:all")}
    for pin in (*pins, tbdense.LINKS):
        assert hashlib.sha256((public_data / pin.name).read_bytes()).hexdigest() == pin.sha256


def test_semeval_has_its_published_counts(public_data):
    training, test = relation_tf.read("semeval2010:train"), relation_tf.read("semeval2010:test")
    unlabelled = relation_tf.read(public_data / "semeval2010/TEST_FILE.txt")
    assert (len(training), len(test), len({each.label for each in training})) == (8000, 2717, 19)
    assert [(each.id, each.text, each.head, each.tail, None) for each in test] == [
        (each.id, each.text, each.head, each.tail, each.label) for each in unlabelled
    ]
