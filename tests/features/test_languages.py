import pytest

import relation_tf
from relation_tf import RelationError
from relation_tf.corpora.markers import parse_marked
from relation_tf.features import encoders, languages

CHINESE = "<e1>马云</e1>在杭州创立了<e2>阿里巴巴</e2>。"
GERMAN = "Die Gründerin verließ das Unternehmen, nachdem ihre Tochter die Führung übernommen hatte."


@pytest.fixture(scope="module")
def english():
    return encoders.find("sentence-transformers/all-MiniLM-L6-v2").cutter()


@pytest.mark.parametrize(
    "text",
    [
        "马云在杭州创立了阿里巴巴。",
        "Пушкин родился в Москве.",
        "그는 서울에서 태어났다",
        "เขาเกิดที่กรุงเทพ",
    ],
)
def test_an_english_encoder_refuses_other_scripts(english, text):
    assert "multilingual-MiniLM" in languages.beyond_encoder(text, english)


@pytest.mark.parametrize(
    "text",
    [
        GERMAN,
        "Jack Ma (马云) founded Alibaba (阿里巴巴).",
        "TNF-α, IL-1β and NF-κB",
        "😀 👍 🎉 a b",
    ],
)
def test_borrowed_words_and_symbols_are_no_other_script(english, text):
    assert languages.beyond_encoder(text, english) is None


def test_another_language_in_latin_letters_gets_a_warning(english, demo, caplog):
    languages.warn_of_language([each.text for each in demo], english)
    assert not caplog.text
    languages.warn_of_language([GERMAN], english)
    assert "multilingual-MiniLM" in caplog.text


def test_no_model_guesses_at_text_that_it_cannot_read(
    demo, small_transformer, demo_model, tmp_path
):
    with pytest.raises(RelationError, match=r"example 2: the encoder cannot read .*multilingual"):
        small_transformer.predict([demo[0], CHINESE])
    with pytest.raises(RelationError, match="spacy_model=zh_core_web_md"):
        demo_model.predict(CHINESE)
    record = parse_marked(CHINESE).to_record() | {"label": "owns"}
    with pytest.raises(RelationError, match="multilingual"):
        relation_tf.train([*demo[:50], record], out=tmp_path)
