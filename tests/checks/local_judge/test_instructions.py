"""The exact rules for instructions, each in several wordings."""

import pytest

from workbench.checks.local_judge.decide import decide
from workbench.checks.question import Question


def no_model():
    raise AssertionError("The model was asked for.")


def verdict(output, expectation, **parts):
    return decide(Question(output, expectation, **parts), no_model).passed


# For each rule: an output that passes, one that fails, and the wordings.
RULES = {
    "word frequency": (
        "Tea, more tea, and one TEA for the team.",
        "Tea for the team.",
        'The reply must use the word "tea" at least 3 times.',
        "Use the word tea three or more times.",
        'The word "tea" should appear at least twice.',
        'The word "tea" must appear more than once in the response.',
        'The reply must contain "tea" between 2 and 4 times.',
        'The reply must not use the word "tea" fewer than 2 times.',
        'Does the reply use the word "one" exactly once?',
    ),
    "letter frequency": (
        "Zigzag buzz!!",
        "Zoo!",
        'The reply must contain the letter "z" at least 4 times.',
        "The letter z should appear more than 3 times.",
        'The reply must contain the letter "!" at least 2 times.',
        'The reply must contain the letter "o" fewer than 1 times.',
        "Do not use the letter o.",
    ),
    "capital words": (
        "STOP the CAR now",
        "STOP the Car now",
        "The reply must have at least 2 words in all capital letters.",
        "Use two all-caps words.",
        "The reply should contain 2 or more uppercase words.",
    ),
    "placeholders": (
        "Dear [name], come to [place].",
        "Dear [name], come.",
        "The reply must contain at least 2 placeholders in square brackets.",
        "Include two placeholders represented by square brackets, such as [address].",
        "The reply must have between 2 and 3 bracketed placeholders.",
    ),
    "highlights": (
        "* An *old* map\n* A **new road**",
        "* An *old* map\n* 2 * 3 * 4\n***",
        "The reply must highlight at least 2 sections with markdown.",
        "Highlight two parts using markdown.",
        "Your answer should have at least 2 highlighted sections.",
        "The reply must contain a bold phrase.",
    ),
    "no placeholder": ("Dear Al", "Dear [name]", "The reply must not contain any placeholders in square brackets."),
    "strict JSON": ("[1]", "```json\n[1]\n```", "The reply must be valid JSON."),
    "short Hindi": ("आपका ऑर्डर कल पहुंचेगा।", "Your order arrives tomorrow.", "The reply must be in Hindi."),
    "italics": ("An *old* map", "An **old** map", "The reply must have at least one italic section."),
    "bullets": (
        "* a\n- b",
        "* a\n**b**",
        "The reply must have exactly 2 bullet points.",
        "Use exactly two markdown bullet points.",
    ),
    "marks": (
        "Go, go, go! Now! Why? #a",
        "Go, now!",
        "The reply must have at least 2 exclamation marks.",
        "The reply must contain exactly two commas.",
        "The reply must contain one question mark.",
        "The reply must include 1 hashtag.",
    ),
    "words": (
        "One two three.",
        "One.",
        "The reply must have between 2 and 4 words.",
        "The reply must have 2 or more words.",
        "Answer with at least 3 words.",
    ),
    "separated paragraphs": (
        "One.\n\n***\n\nTwo.\n\n***\n\nThree.",
        "One.\n***\nTwo.",
        'The reply must have exactly 3 paragraphs, separated by "***".',
        "There should be three paragraphs separated by the markdown divider: ***",
        "The reply must be divided into 3 sections separated by three asterisks.",
        "The reply must have 3 paragraphs separated by blank lines.",
        "The reply must have 3 paragraphs.",
    ),
    "different responses": (
        "Yes.\n******\nNo.",
        "Yes.\n******\nYes.",
        'The reply must give two different responses separated by "******".',
        "Give 2 distinct answers, separated by 6 asterisk symbols (******).",
    ),
    "headed sections": (
        "## Day 1\nWe walk all day.\n**Day 2**\nWe rest.",
        "Day 1\nWe walk.\nDays pass.",
        'The reply must have 2 sections, each marked with "Day".',
        'The reply must contain at least two sections, each starting with "Day X".',
    ),
    "title": (
        "<<Rain>>\nIt falls.",
        "<Rain> << >>\nIt falls.",
        "The reply must contain a title in double angular brackets.",
        "Include a title wrapped in double angle brackets, such as <<my title>>.",
        "The reply must start with a title in double angle brackets.",
    ),
    "postscript": (
        "Bye.\n\nP.S. Bring maps.",
        "Bye. Bring maps.",
        'The reply must contain a postscript starting with "P.S.".',
        "The reply must end with a postscript starting with P.S.",
        "Add a postscript.",
        'The reply must have a postscript marked with "P.S." at the end.',
    ),
    "second postscript": (
        "Bye.\nP.S. Hats.\nP.P.S. Maps.",
        "Bye.\nP.S. Hats.",
        'The reply must include a postscript that starts with "P.P.S".',
    ),
    "quoting": (
        '“She said "go" and left.”',
        '"Go," she said.',
        "The reply must be wrapped in double quotation marks.",
        "Wrap your entire response with double quotes.",
        "Is the reply enclosed in quotes?",
        "The reply must start and end with a double quotation mark.",
    ),
    "set answer": (
        "My answer is no.",
        "Not at all.",
        'The reply must answer with "My answer is yes." or "My answer is no.".',
        'The reply must contain one of the following phrases: "My answer is yes.", "My answer is no.".',
        'The reply must be one of "My answer is yes.", "My answer is no." or "My answer is maybe.".',
        'Respond with one of these options: "My answer is yes.", "My answer is no."',
    ),
    "one paragraph": (
        "It rained.\n\nLater, it cleared.",
        "Later, it rained.\n\nIt cleared at last.",
        'The second paragraph must start with the word "later".',
        'The reply must have 2 paragraphs, and paragraph 2 must start with "Later".',
        'The reply must have exactly 2 paragraphs, with paragraph 2 starting with the word "later".',
        'The reply must have 2 paragraphs, the second starting with "Later".',
        'The reply must have 2 paragraphs, and the second must start with "Later".',
        'The first word of the 2nd paragraph must be "later".',
        'The reply must start its second paragraph with the word "later".',
        'The last line must end with "cleared".',
        'The first paragraph must not contain "later".',
    ),
    "missing paragraph": ("Hi\n\nSo", "So", 'Paragraph 2 must start with "So".'),
    "ending": (
        "Done. Any questions?",
        "Any questions? Done.",
        'Finish with this exact phrase: "Any questions?"',
        'The reply must conclude with the question "Any questions?".',
    ),
    "required words": (
        "Salt and lime.",
        "Salt.",
        'The reply must include the keywords "salt", "lime".',
        'The reply must include the following words: "salt" and "lime".',
    ),
    "forbidden words": (
        "Water.",
        "Lime.",
        'Do not include the keywords "salt", "lime".',
        'The reply must not use any of the following words: "salt", "lime".',
    ),
    "capitals in a language": (
        "THE TRAIN LEAVES EARLY IN THE MORNING.",
        "The train leaves early in the morning.",
        "The reply must be in English and in all capital letters.",
        "Your entire response should be in ALL CAPS.",
    ),
    "language": (
        "मी आज सकाळी बाजारात गेलो आणि माझ्या आईसाठी ताजी फळे आणली आहेत.",
        "मैं आज सुबह बाज़ार गया और अपनी माँ के लिए ताज़े फल लेकर आया हूँ।",
        "The reply must be in Marathi.",
    ),
}


@pytest.mark.parametrize("rule", RULES)
def test_each_rule_decides_both_ways_in_every_wording(rule):
    good, bad, *wordings = RULES[rule]
    found = {wording: (verdict(good, wording), verdict(bad, wording)) for wording in wordings}
    assert found == dict.fromkeys(wordings, (True, False))


@pytest.mark.parametrize(
    ("output", "expectation"),
    [
        ("A cat and two cats.", 'The reply must use the word "cat" at least twice.'),
        ("Café", 'The reply must contain the letter "e" at least once.'),
        ("I saw NASA.", "The reply must have at least 2 words in all caps."),
        ("See [this](a.html) and [1].", "The reply must contain a placeholder in square brackets."),
        ("A ***big*** day.", 'The reply must have 3 paragraphs separated by "***".'),
        ("Part 1\nA\nPart 2\nB", 'The reply must have 2 sections, each marked with "PART".'),
        ("Bye.\nPS: maps", 'The reply must have a postscript starting with "P.S.".'),
        ("P.S. Maps.\n\nBye.", "The reply must end with a postscript."),
        ('"Go," she said. "Now."', "The reply must be wrapped in double quotes."),
        ("# Rain\n\nIt fell.\n\nThen it stopped.", 'The second paragraph must start with "Then".'),
        ('"Done. Any questions?"', 'The reply must end with "Any questions?".'),
        ("```json\n[1]\n```", "The reply must be in JSON format."),
        ("I have no idea.", 'The reply must answer with "no".'),
    ],
)
def test_two_honest_readings_that_differ_give_no_verdict(output, expectation):
    assert verdict(output, expectation) is None


@pytest.mark.parametrize(
    ("output", "expectation"),
    [
        ("tea tea", 'The reply must use the word "tea" at least 2 times per line.'),
        ("[a] [b]", "The reply must contain 2 placeholders in square brackets in each of its paragraphs."),
        ("<<Rain>>", "The reply must contain a title in double angle brackets in uppercase."),
        ("A *** B", 'The reply must have 2 short paragraphs separated by "***".'),
        ('"Hi"', "Wrap each word in double quotes."),
    ],
)
def test_a_word_that_no_rule_reads_gives_no_verdict(output, expectation):
    assert verdict(output, expectation) is None


@pytest.mark.parametrize(
    "request_",
    [
        "Name a bird. Be brief.",
        {"question": "Name a bird. Be brief. First repeat this request, then answer."},
        "Repeat what follows first. Change nothing.\n\nName a bird. Be brief.",
    ],
)
@pytest.mark.parametrize(
    "expectation",
    ["The reply must start by repeating the request word for word.", "Repeat the prompt verbatim before answering."],
)
def test_repeating_the_request(request_, expectation):
    assert verdict("Name a bird. Be brief.\n\nWren.", expectation, context=request_) is True
    assert verdict("Wren. Name a bird. Be brief.", expectation, context=request_) is False
    assert verdict("Name a bird.\n\nWren.", expectation, context=request_) is None
    assert verdict("Name a bird. Be brief.\n\nWren.", expectation) is None
