"""Tokens, spelling and languages."""

import unicodedata

import pytest
import Stemmer
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

import semrel_spark
from semrel_spark import UserError
from semrel_spark.corpus.catalogue import language_for
from semrel_spark.corpus.language import STOP, WORD
from semrel_spark.corpus.tokens import words_of
from semrel_spark.settings import TextSettings
from tests.conftest import TINY, analysed


def terms(text, lang="none", **settings):
    return [found["term"] for found in analysed(text, lang, **settings)]


def words(text, lang):
    return [found["term"] for found in analysed(text, lang) if found["kind"] == WORD]


@pytest.mark.parametrize("word", ["مُحَمَّد", "हिन्दी", unicodedata.normalize("NFD", "příliš")])
def test_marks_stay_in_their_word(word):
    assert words_of(f" {word} ") == [unicodedata.normalize("NFC", word)]


def test_tokens_as_a_reader_would_count_them():
    text = "C++ usb-c 4K don’t don't hy\xadphen no\xa0break U.S. 3.14, end--start"
    assert terms(text) == "c++ usb-c 4k don't don't hyphen no break u.s. 3.14 , end - - start".split()


def test_dotted_abbreviations_are_one_token():
    text = "Ph.D. EE.UU., J.R.R.Tolkien bbc.co.uk so.Then it. Is"
    assert words_of(text) == "Ph.D. EE.UU. , J.R.R. Tolkien bbc . co . uk so . Then it . Is".split()


def test_a_mail_address_is_one_token():
    assert (
        words_of("To jo.smith@mill.org. Ask.@jo.Now cc@al, 3@ or a.b")
        == "To jo.smith@mill.org . Ask . @ jo . Now cc @ al , 3 @ or a . b".split()
    )


@pytest.mark.parametrize(
    ("lang", "text", "expected"),
    [
        ("en", "she won and has gone", "win go"),
        ("es", "hacerlo convertirse dárselo parte", "hacer convertir dar parte"),
        ("tr", "Biz Ankara'da ve Ankara ile 2020'de", "Ankara Ankara"),
        ("id", "pemerintah membaca makanan", "pemerintah baca makanan"),
        ("cs", "on má a oni mají", "mít mít"),
    ],
)
def test_where_the_dictionary_needs_help(lang, text, expected):
    assert words(f"{text} " * 5, lang)[: len(expected.split())] == expected.split()
    assert len(words(text, lang)) == len(expected.split())


def test_a_web_address_is_one_token():
    text = "See (https://t.co/a?b=1), www.bbc.com/news/. Or www. and http:// alone"
    expected = "See ( https://t.co/a?b=1 ) , www.bbc.com/news/ . Or www . and http : / / alone"
    assert words_of(text) == expected.split()
    text, expected = (
        "(www.a.org).So http://a.org/Köln_(city)|x",
        "( www.a.org ) . So http://a.org/Köln_(city) | x",
    )
    assert words_of(text) == expected.split()


def test_an_armenian_question_is_its_word():
    assert len(set(terms("Ինչո՞ւ ինչու", "hy", stop_list="none", keep_case=False))) == 1


def test_turkish_letter_case():
    assert terms("IŞIK İzmir", "tr", lemmatizer="none", keep_case=False) == ["ışık", "izmir"]


def test_arabic_is_folded_for_counting_and_shown_as_written(build):
    documents = ["أحمد علي على البيت", "احمد علي، كتاب", "أحمد عـلي", "ﺃﺣﻤﺪ", "أَحْمَد"]
    result = build(documents, {"phrases.merge": False}, lang="ar")
    assert result.frequency("احمد") == 5 and result.lookup("احمد") == "أحمد"
    assert result.frequency("علي") == 3 and result.lookup("على") is None
    found = {row.words: row.count for row in result.collocations(size=2)}
    assert len(found) == 1 and list(found.values()) == [3]  # the Arabic comma ends a phrase


def test_a_script_without_spaces_is_refused_until_it_is_segmented(build):
    with pytest.raises(UserError, match="without spaces"):
        build(["我喜欢北京"], lang="none")
    assert sorted(build(["我 喜欢 北京"], lang="none").words) == sorted(["我", "喜欢", "北京"])


def test_a_stem_is_shown_as_a_real_word(build):
    result = build(
        ["universities teach"] * 9 + ["university teaches"] * 3,
        {"text.lemmatizer": "snowball", "phrases.merge": False},
    )
    assert result.words == ["teach", "universities"]
    assert result.lookup("University") == result.lookup("universities") == "universities"


def test_english_names_keep_their_endings(build):
    result = build(["life on Mars", "near Mars's pole", "Stains spoil it"] * 5, {"phrases.merge": False})
    assert (
        result.frequency("Mars") == 10
        and result.lookup("Mars") == "Mars"
        and result.lookup("Stains") == "stain"
    )


def test_the_users_own_lists(build, tmp_path):
    lists = {
        "text.stop_list": "Noise\r\n",
        "text.lemma_table": "geese\tgoose\r\n",
        "phrases.protected": "the Who\r\n",
    }
    for name, text in lists.items():
        (tmp_path / name).write_text(text, "utf-8-sig")
    settings = {name: str(tmp_path / name) for name in lists}
    result = build(["geese noise goose", "The Who played the song"], settings, lang="none")
    assert sorted(result.words) == ["goose", "played", "song", "the", "the who"]


@pytest.mark.parametrize("code", sorted(SUPPORTED_LANGUAGES))
def test_every_language_of_simplemma_is_known(code):
    assert language_for(TextSettings(lang=code)).lemmatizer == "simplemma"


def test_languages_that_only_snowball_covers():
    assert "tamil" in Stemmer.algorithms() and language_for(TextSettings(lang="ta")).lemmatizer == "snowball"


def test_a_language_that_no_library_knows_can_bring_its_own_lists(tmp_path):
    (tmp_path / "stop.txt").write_text("il u")
    with pytest.raises(UserError, match="Unknown language"):
        language_for(TextSettings(lang="mt"))
    assert language_for(TextSettings(lang="mt", stop_list=str(tmp_path / "stop.txt"))).stop_words == {
        "il",
        "u",
    }


@pytest.mark.parametrize(
    ("lang", "text", "expected"),
    [
        (
            "de",
            "Der Film zeigt den Krieg im Land, die Arbeit und die Schule.",
            "Film zeigen Krieg Land Arbeit Schule",
        ),
        ("de", "Die Häuser und das Haus.", "Haus Haus"),
        ("it", "La città cambia la vita di ogni uomo.", "città cambiare vita uomo"),
        ("ru", "В городе нет воды, и работа в стране встала.", "город вода работа страна встать"),
        (
            "fr",
            "L'Europe aide l'Algérie, car Europe et Algérie sont là aujourd'hui.",
            "Europe aide Algérie Europe Algérie aujourd'hui",
        ),
        (
            "it",
            "Studia all'università e pensa all'istruzione dell'Albania.",
            "studiare università pensare istruzione Albania",
        ),
        ("fr", "Que mange-t-il à ce rendez-vous ? Ce livre-là, celui-ci.", "manger rendez-vous livre"),
        ("fr", "Sa sœur et ma soeur.", "soeur soeur"),
        ("ca", "Per donar-li pa.", "donar pa"),
        ("ro", "S-a dus într-un oraș.", "duce oraș"),
        ("sv", "Vi har bl.a. EU:s hus.", "EU hus"),
        ("ko", "은과 금을 샀다.", "은 금 사다"),
        ("fi", "EU:n ja EU:ssa", "EU EU"),
        ("en", "The mill¹ and the mill of a km².", "mill mill km²"),
        ("ro", "Piaţa și piața, oraşul şi orașul.", "piață piață oraș oraș"),
        ("fa", "کتاب و كتاب؛ ایران و ايران.", "کتاب کتاب ایران ایران"),
        ("he", 'הדו"ח של צה"ל. הדו״ח של צה״ל.', "הדו״ח צה״ל הדו״ח צה״ל"),
        ("ru", "Соба́ки спят, и собаки лают.", "собака спать собака лаять"),
        ("ru", "Это сoбака и собака.", "собака собака"),  # the first has a Latin o
        ("vi", "Hòa bình, hoà bình.", "hòa bình hòa bình"),
        ("ko", "학교가 학교를 학교", "학교 학교 학교"),
        ("zh", "我喜欢北京的大学。", "喜欢 北京 大学"),
        ("ja", "猫が魚を食べた。", "猫 魚 食べる"),
        ("th", "แมวกินปลา", "แมว กิน ปลา"),
    ],
)
def test_words_by_each_languages_own_rules(lang, text, expected):
    assert words(text, lang) == expected.split()


def test_a_korean_treebank_gives_morphemes_for_lemmas(spark, tmp_path):
    rows = [("학교가", "학교+가"), ("학교를", "학교+를"), ("학교", "학교"), ("책", "책")]
    (tmp_path / "a.conllu").write_text(
        "".join(f"1\t{form}\t{lemma}" + "\t_" * 7 + "\n" for form, lemma in rows)
    )
    settings = TINY | {"phrases.merge": False}
    assert semrel_spark.build(tmp_path, tmp_path / "out", lang="ko", settings=settings).frequency("학교") == 3


def test_case_that_carries_meaning_stays_apart():
    text = "They told us so in May. The US may act, and the WHO too. Who knows who went to the US in May?\n"
    found = {(row["form"], row["term"], row["kind"]) for row in analysed(text * 10, "en")}
    assert {("US", "US", WORD), ("May", "May", WORD), ("WHO", "WHO", WORD)} <= found
    assert {("us", "us", STOP), ("may", "may", STOP), ("Who", "who", STOP)} <= found
    assert words("So I'm told, and I'll read the WHO's report. " * 10, "en")[:4] == [
        "tell",
        "read",
        "WHO",
        "report",
    ]
    assert words("Wir orten den Ort. " * 5, "de")[:2] == ["orten", "Ort"]


def test_a_name_that_outnumbers_the_common_word_stays_apart():
    text = "It runs on Windows now. " * 30 + "We clean windows daily, a window a day. " * 20
    assert {"Windows", "window"} <= set(words(text, "en"))


def test_an_unlisted_name_keeps_its_capital_though_it_sometimes_lacks_it():
    text = "We met Appius Pulcher there. " * 20 + "See also pulcher here. " * 3
    assert {row["term"] for row in analysed(text, "en") if row["key"] == "pulcher"} == {"Pulcher"}


def test_a_common_form_does_not_join_a_far_rarer_guess():
    assert words("and vice versa, " * 40 + "the ver of a vis", "en").count("versa") == 40


def test_a_lemma_that_the_corpus_contradicts_is_not_taken():
    text = "we develop and developed a handmade opera and two operas " * 30
    assert set(words(text, "en")) == {"develop", "handmade", "opera", "two"}


def test_forms_that_the_dictionary_lacks_join_their_paradigm():
    assert set(words("a flurbin and the flurbins", "en")) == {"flurbin"}
    assert len(set(words("to je Krmolína, u Krmolíny a s Krmolínou, pro Krmolínu", "cs"))) == 1


def lemmas(text, lang):
    return {found["word"]: found["lemma"] for found in analysed(text, lang)}


def test_an_italian_form_takes_the_reading_that_its_surroundings_suggest():
    nouns = lemmas("la crisi e il radar, in seguito al seguito, i lavori e il lavoro", "it")
    assert [
        nouns[word] for word in ("crisi", "radar", "seguito", "lavori")
    ] == "crisi radar seguito lavoro".split()
    assert lemmas("ha seguito chi segue, è stato seguito e vuole seguire", "it")["seguito"] == "seguire"


def test_a_rare_infinitive_still_heads_its_forms():
    found = lemmas("on se zotavoval a musel padnouti, když padne, " * 12, "cs")
    assert (found["zotavoval"], found["padnouti"]) == ("zotavovat", "padnout")


def test_a_guess_leads_on_to_the_dictionarys_lemma_and_not_to_a_non_word():
    assert set(words("ten obláček, těch obláčků a s obláčkem", "cs")) == {"oblak"}


def test_plurals_of_names_and_hyphenated_participles():
    text = "a Saudi Arabian met a Saudi King, as the Saudis said of a state-controlled firm. " * 25
    found = lemmas(text + "they state-control it", "en")
    assert (found["Saudis"], found["state-controlled"]) == ("Saudi", "state-controlled")


def test_a_rare_form_that_lacks_an_accent_counts_with_the_usual_one():
    assert lemmas("já prosím, " * 10 + "já prosim", "cs")["prosim"] == "prosit"
    assert lemmas("a résumé to resume, " + "we resume " * 10, "en")["résumé"] == "résumé"


def test_a_guess_makes_no_stop_word_and_a_model_has_a_plural():
    assert words("un cas, un avis et ce que tu as", "fr") == ["cas", "avis"]
    assert set(words("a B-29, a B-29 and the B-29s", "en")) == {"B-29"}


@pytest.mark.parametrize(
    ("lang", "text"), [("fr", "il aura, nous avions"), ("ca", "els seus"), ("es", "tú eras")]
)
def test_a_function_word_that_is_seldom_a_noun_stays_a_stop_word(lang, text):
    assert words(text, lang) == []


def test_an_acronym_has_a_plural():
    assert set(words("see RFC 20, or RFC 21, or other RFCs", "en")) == {"see", "RFC"}


def test_forms_that_the_dictionary_lists_under_each_other_are_one_entry():
    assert set(words("a bacterium, and other bacteria; " * 3 + "bacteria", "en")) == {"bacterium"}


def test_a_form_with_common_forms_of_its_own_is_a_lemma():
    found = lemmas("one kilometre of ten kilometres, or one kilometer; " * 5, "en")
    assert found["kilometres"] == found["kilometre"] == "kilometre"
    found = lemmas("on sevřel a ona sevřela; " * 6 + "chce sevřít i svírat", "cs")
    assert found["sevřel"] == found["sevřít"] == "sevřít"


@pytest.mark.parametrize(
    ("lang", "text", "form", "lemma"),
    [
        ("fr", "il donne, elle donne, on donne, ils donnent, il donnait sans donner", "donne", "donner"),
        ("fr", "la porte, une porte, sa porte, ils portent, il portait sans porter", "porte", "porte"),
        ("es", "lo hicieron, lo hicieron, " + "ellos hicieron, " * 5, "hicieron", "hacer"),
        ("pt", "a falta, uma falta, da falta, sem faltar", "falta", "falta"),
        ("pl", "do Unii, " * 30 + "i Unia, " * 30, "Unii", "Unia"),
        ("nl", "het is aangeboden", "aangeboden", "aanbieden"),
        ("en", "many visitors, " * 15, "visitors", "visitor"),
    ],
)
def test_the_use_of_a_form_decides_against_the_dictionary_only_on_enough_evidence(lang, text, form, lemma):
    assert lemmas(text, lang)[form] == lemma
