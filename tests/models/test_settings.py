import pytest

from relation_tf import RelationError
from relation_tf.models import drnn
from relation_tf.models.reference import settings_page
from relation_tf.models.settings import configure


def test_a_choice_overrules_the_preset_which_overrules_the_default():
    config = configure(drnn.Config, drnn.PRESETS, {"Depth": "3", "preset": "paper"})
    assert (config.depth, config.optimizer, config.word_units) == (
        3,
        "sgd",
        drnn.Config().word_units,
    )


@pytest.mark.parametrize(
    ("chosen", "cause"),
    [
        ({"dept": "3"}, "Did you mean 'depth'"),
        ({"depth": "7"}, "depth cannot be '7'.*less than or equal to 6"),
        ({"epochs": "many"}, "integer"),
        ({"learning_rate": "nan"}, "finite"),
        ({"reversal": "some"}, "'directed'"),
        ({"preset": "best"}, "Choose from: default, paper"),
    ],
)
def test_a_bad_setting(chosen, cause):
    with pytest.raises(RelationError, match=cause):
        configure(drnn.Config, drnn.PRESETS, chosen)


def test_the_reference_page_is_current(root):
    assert (root / "docs/settings.md").read_text() == settings_page(), "Run: make docs"
