import pytest

from relation_tf import RelationError
from relation_tf.tuning.space import Space

START = 'model = "feature_cnn"\n[search]\n'


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "space.toml").write_bytes(text.encode())
        return Space.read(tmp_path / "space.toml")

    return read


def test_the_shipped_spaces_are_valid(root):
    sizes = {path.stem: Space.read(path).size for path in root.glob("tuners/*.toml")}
    assert (sizes["biomedical"], sizes["biomedical_dropout"], len(sizes)) == (36, 9, 6)


@pytest.mark.parametrize(
    ("line", "values"),
    [
        ("dropout = {min = 0.1, max = 0.3, step = 0.1}", [0.1, 0.2, 0.3]),
        ("l2 = {min = 1e-5, max = 1e-3, count = 3, log = true}", [1e-5, 1e-4, 1e-3]),
        ("maps = {min = 25, max = 100, count = 3, log = true}", [25, 50, 100]),
        ("maps = {min = 10, max = 35, step = 10}", [10, 20, 30]),
        ("blind = [true, false, true]", [True, False]),
    ],
)
def test_lists_and_ranges(read, line, values):
    assert list(read(START + line).search.values()) == [values]


def test_a_space_reads_the_same_however_it_was_saved(read):
    assert read('\ufeffModel = "Feature_CNN"\r\n[SEARCH]\r\nMaps = [5]\r\n') == read(
        START + "maps=[5]"
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (START + "dropuot = [0.1]", "Did you mean 'dropout'"),
        (START + "dropout = [0.1, 0.2, 1.5]", "dropout cannot be 1.5"),
        (START + 'activation = ["relu", "swish"]', "activation cannot be 'swish'"),
        (START + "maps = []", "from 1 to 1000 values"),
        (START + "maps = {min = 1, max = 1e300, step = 1e-300}", "from 1 to 1000 values"),
        (START + "maps = [[1]]", "cannot be"),
        (START + "maps = {min = 9, max = 1, step = 1}", "min below max"),
        (START + "l2 = {min = 0, max = 1, count = 3, log = true}", "min above 0"),
        (START + "l2 = {min = 0, to = 1}", "not a range"),
        (START + "maps = [5]\nstop_early = false", "to the top"),
        (START + "validation_share = [0.1, 0.2]", "one split"),
        (START + "maps = [5]\n[fixed]\nmaps = 6", "both fixed and searched"),
        (START + "activation = [relu]\n", "line 3, .*single quotes"),
        (START, "nothing to search"),
        ("[search]\nmaps = [5]", "names no model"),
        ('model = "svm"\n[search]\nmaps = [5]', "svm is a baseline"),
        ('model = "drnn"\n[serch]\ndepth = [1]', "Did you mean 'search'"),
    ],
)
def test_a_bad_space_is_refused(read, text, cause):
    with pytest.raises(RelationError, match=f"space.toml: .*{cause}"):
        read(text)
