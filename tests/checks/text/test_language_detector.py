import pytest
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from workbench.checks.text.language_detector import LanguageDetector

CODES = ["en", "de", "fr", "nl", "ru", "hi", "ja", "zh"]
TEXTS = [
    "The parcel will arrive on Tuesday, and the driver will ring twice.",
    "Das Paket kommt am Dienstag.",
    "LE COLIS ARRIVERA MARDI MATIN.",
    "Le colis a de\u0301ja\u0300 e\u0301te\u0301 livre\u0301.",
    "\x01",
    "Посылка придёт во вторник.",
    "पार्सल मंगलवार को पहुँचेगा।",
    "荷物は火曜日に届きます。",
    "in de hal, in der Halle, in the hall " * 200,
    "half a pair \ud83d",
    "a",
]


def test_texts_read_together_get_the_chances_that_the_library_gives_each():
    library = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    library.set_languages(CODES)
    detector = LanguageDetector(CODES)
    together = detector.chances(TEXTS)
    assert together == [pytest.approx(dict(library.rank(text)), abs=1e-5) for text in TEXTS]
    assert together == [detector.chances([text])[0] for text in TEXTS]
