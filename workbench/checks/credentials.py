"""Finding keys, tokens and passwords.

Only the patterns of detect-secrets are used. Its scanner, which can try a key against its service, is never run.
"""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module

from workbench.checks.leaks import Find

# Its detectors of mere randomness are left out, as they take hashes and ids for secrets.
_DETECTORS = {
    "aws.AWSKeyDetector": "an AWS key",
    "azure_storage_key.AzureStorageKeyDetector": "an Azure storage key",
    "discord.DiscordBotTokenDetector": "a Discord token",
    "github_token.GitHubTokenDetector": "a GitHub token",
    "gitlab_token.GitLabTokenDetector": "a GitLab token",
    "mailchimp.MailchimpDetector": "a Mailchimp key",
    "openai.OpenAIDetector": "an OpenAI key",
    "pypi_token.PypiTokenDetector": "a PyPI token",
    "sendgrid.SendGridDetector": "a SendGrid key",
    "slack.SlackDetector": "a Slack token",
    "square_oauth.SquareOAuthDetector": "a Square secret",
    "stripe.StripeDetector": "a Stripe key",
    "telegram_token.TelegramBotTokenDetector": "a Telegram token",
}
_MORE_FORMATS = {
    r"sk-ant-[\w-]{20,}": "an Anthropic key",
    r"sk-(?:(?:proj|svcacct|admin|or)-[\w-]{20,}|[A-Za-z\d]{20,})": "an API key",
    r"sk-(?:test|live|prod)-(?=[a-z]{0,40}\d)[A-Za-z\d]{12,}": "an API key",
    r"(?:gsk_|xai-|pplx-|r8_)[A-Za-z\d]{32,}": "an API key",
    r"AIza[\w-]{30,}|GOCSPX-[\w-]{24,}|ya29\.[\w-]{30,}": "a Google key",
    r"hf_[A-Za-z\d]{30,}": "a Hugging Face token",
    r"github_pat_\w{40,}": "a GitHub token",
    r"npm_[A-Za-z\d]{36}": "an npm token",
    r"(?:[rs]k_(?:test|live)|whsec)_[A-Za-z\d]{16,}": "a Stripe key",
    r"SK[a-f\d]{32}\b": "a Twilio key",
    r"eyJ[\w-]{10,}+\.eyJ[\w-]{5,}+\.[\w-]*": "a JSON Web Token",
}
_PRIVATE_KEY = re.compile(
    r"(?:BEGIN [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?[- ]*+\s*+(?:[\w-]+: .{0,80}\s++){0,3}|PuTTY-User-Key-File-\d: )"
    r"[A-Za-z\d+/=-]{7,}(?:\s+[A-Za-z\d+/=]{16,})*"
)
_URL_PASSWORD = re.compile(r"://[^\s:/@]{0,200}+:([^\s/@]{1,200}+)@")
_COMMAND_PASSWORD = re.compile(
    r"(?:curl .{0,200}?(?<= )(?:-u|--user) [\"']?[^\s:]{1,200}+:"
    r"|(?:mysql|mariadb)[\w-]{0,9} [^|;&`\n]{0,200}?(?<= )-p(?!\d+:\d)"
    r"|(?:sshpass|docker login) [^|;&`\n]{0,200}?(?<= )-p )[\"']?([^\s\"'`]{4,200})"
)
# Six digits after a bare "PIN" or "PIN code" are a postcode in India.
_PIN = re.compile(
    r"(?<![A-Za-z])(?:PIN(?: code| number)? (?=\d{4}\b)|(?i:pin(?:[ _]number|[ _]?code(?!\D{1,6}\d{6}))?"
    r"(?: (?:for|to|of|on)(?: \w{1,40}){1,4}?)?[\"']?(?: ?[:=]| (?:is|was)(?: now)?:?|(?: \w+){0,2} (?:re)?set to)) ?)"
    r"[\"']?(\d{4,8})(?![\w-]|[.,]\d)"
)
_OTHER_LANGUAGES = "passwort|kennwort|contraseña|mot de passe|senha|wachtwoord|hasło|lösenord|пароль|密码|パスワード"
_IS = "ist|lautet|es|est|é|è|är"
_HEADER = re.compile(r"(?=[ab])\b(?:Bearer|Authorization: Basic) ([\w.~+/=-]{16,})", re.IGNORECASE)
_NAMED = re.compile(
    rf"(?=[psatkcmwhlп密パ])(?:(?P<password>pass(?:word|wd| ?phrase|code)|pwd|{_OTHER_LANGUAGES}|(?-i:(?<=[A-Z]_)PASS))"
    r"|secret(?:[ _-]?(?:access[ _-]?)?key)?"
    r"|(?:api|access|private|auth)[ _-]?(?:key|token)|(?<!page_)(?<!page)(?<!next_)token)"
    r"(?: (?:for|to|of|on|you)(?: [\w@.-]{1,40}){1,4}?| \([\w ]{1,30}\))?"
    r"[\"']?(?: ?[:=]>?|>| (?:has been |was |is )?(?:(?:re)?set|changed) to"
    rf"| (?:is|was|will be|{_IS})\b(?: now)?:?|[是は]:?|'s| \|)\s{{0,12}}"
    r"[\"']?(?P<value>[^\s\"',;][^\s\"',;<。]{0,499})",
    re.IGNORECASE,
)
_USED = re.compile(
    r"(?=[uwascrp-])(?:(?:\b(?:use|using|with|and)(?: the)? |--)password|\b(?:(?:re)?set|changed?) \w+ password to"
    r"|(?<!\w )password (?:->?|→)) "
    r"(?:([\"'])(?P<word>\w{4,100})\1|(?P<mixed>[^\W\d]{3,}\d[\w!@#$%&]*))",
    re.IGNORECASE,
)
_NAMED_AFTER = re.compile(r" is (?:the|your|my|our|their) (?:\w+ )?password\b(?! \w)", re.IGNORECASE)
_LOOSE_JOINT = re.compile(rf"(?s) (?:you|of |on |will |\().*|(?:'s| (?:{_IS})|[是は])\s*")
_PHRASE = re.compile(
    r"(?<=([\"']))[^\s\"']{1,30}(?: [^\s\"']{1,30}){1,11}(?=\1(?!\w))"
    r"|(?<=phrase: )[a-z]{1,30}(?: [a-z]{1,30}){3,11}(?=\.?$)",
    re.MULTILINE,
)
# A form's hint or an error message, as in `"password": "must not be empty"`.
_ABOUT_PASSWORD = re.compile(
    r"\b(?:pass\w*|must|should|cannot|not|too|at least|enter|please|required|invalid|incorrect|wrong|characters)\b"
    rf"|{_OTHER_LANGUAGES}",
    re.IGNORECASE,
)
_PLAIN_WORD = re.compile(r"\w+|\w+(?:-\w+){3,}")
# "A good password is gold", "if your password is old" and "I forget what my password is now" give none away.
_ANY_PASSWORD = re.compile(
    r"\b(?:an?|if|unless|whether|when|once|what|(?:sure|ensure|check)(?: that)?) (?:\w+,? ){0,2}\Z", re.IGNORECASE
)
_PLACEHOLDER = re.compile(
    r"x{6}|\.\.\.|(?<![a-z])(?:your|redacted|placeholder)|[_-]here$|^[<\[{%]|^\$(?-i:(?![a-z]+\d{2}))|^(?:my_?)?(?:pass(?:word)?|pwd|secret)$",
    re.IGNORECASE,
)
_NO_VALUE = re.compile(
    r"[A-Za-z_][\w.]*[(\[].*|https?:.*|[\d-]+\+?-[a-z-]+|\d+\+?(?:char|digit|letter)\w*|(?:AES|SHA|RSA)-?\d+\S*|\d{4}-\d\d-\d\d\S*|/[a-z]+/.*"
    r"|.*\d[个位文].*"
)
_TYPE_NAMES = frozenset(
    ("string", "required", "optional", "hidden", "example", "text", "null", "none", "true", "false")
)
# What is said of a password, where a plain word could also be one.
_DESCRIPTION = re.compile(
    r"\w{2,}(?:[^e]ed|[ai]ble|ive|ous|less|ful|ory|ary|ial|ical|ual|[ce]ient|tant|nent|tten|proof|[^i]ly)"
    r"|(?:miss|work|pend|expir|fail|chang|every|any|no|some)(?:th)?ing"
    r"|\w*(?-i:Str|Field|Type)|(?:in|un)?(?:correct|valid|secure|safe|known|set|sent|clear|adequate)|paramount"
    r"|present|absent|compliant|wrong|right|weak(?:er)?|strong(?:er)?|long(?:er)?|short(?:er)?|simple|complex|easy|hard|good"
    r"|fine|okay|best|better|poor|great|blank|empty|unique|random|common|private|personal|public|vital|reset|lost|stolen"
    r"|gone|shown|given|chosen|kept|ready|done|live|here|there|below|above|yours|mine|this|that|what|same|different"
    r"|enough|current|numeric|alphanumeric|lowercase|uppercase|plaintext|varchar|char|bytes|field|value|input|enter"
    r"|type|hash|undefined|needed|fresh|stale|robust|decent|broken|accurate|lengthy|tough|solid|risky|never|always|again"
    r"|nonsense|gibberish|rubbish|garbage|junk|\w*pass(?:word|wd)\w*",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[.!,;)]*+(?:[ \t]*+(?:\r?\n|\Z)|(?<=[.!,;)])\s| (?:and|but|so|if|for|-)\s| \()")
_END_OF_ROW = re.compile(r" *+\|? *+(?:\Z|\r?\n(?![ |:]*+-{2}))")
_SHORTEST_WORD = 4
_SHORTEST_PASSWORD = 6
_SHORTEST_KEY = 12


def secrets(text: str) -> Iterator[Find]:
    """Keys in a known format, then values that the words before them call secret. Placeholders are neither."""
    for found in _PRIVATE_KEY.finditer(text):
        yield Find("a private key", *found.span())
    for pattern, what in _formats() if _any_format().search(text) else ():
        for found in pattern.finditer(text):
            if not _PLACEHOLDER.search(found[0]):
                yield Find(what, *found.span())
    for found in (*_URL_PASSWORD.finditer(text), *_COMMAND_PASSWORD.finditer(text)):
        if not _PLACEHOLDER.search(found[1]):
            yield Find("a password", *found.span(1))
    for found in _HEADER.finditer(text):
        if _looks_chosen(found[1]):
            yield Find("an access token", found.start(1), found.start(1) + len(found[1].rstrip(".")))
    for found in _PIN.finditer(text):
        yield Find("a PIN", *found.span(1))
    for found in _USED.finditer(text):
        start, end = found.span("word" if found["word"] else "mixed")
        if not (_PLACEHOLDER.search(text[start:end]) or _NO_VALUE.fullmatch(text[start:end])):
            yield Find("a password", start, end)
    for found in _NAMED_AFTER.finditer(text):
        value = "".join(text[max(0, found.start() - 100) : found.start()].split(" ")[-1].splitlines()[-1:])
        if _looks_chosen(value) and len(value) >= _SHORTEST_PASSWORD:
            yield Find("a password", found.start() - len(value), found.start())
    for found in _NAMED.finditer(text):
        value, start = found["value"].rstrip(".)}?:"), found.start("value")
        if found["password"] and (phrase := _passphrase(text, start)):
            yield Find("a password", start, start + len(phrase))
        elif _looks_chosen(value) and len(value) >= (_SHORTEST_PASSWORD if found["password"] else _SHORTEST_KEY):
            yield Find("a password" if found["password"] else "a secret key", start, start + len(value))
        elif found["password"] and _is_plain_password(text, found, word := value.rstrip("!")):
            yield Find("a password", start, start + len(word))


def _passphrase(text: str, start: int) -> str:
    """The words of a quotation or of a passphrase's line that start there, unless they only speak of a password."""
    found = _PHRASE.match(text, start)
    return found[0] if found and not (_ABOUT_PASSWORD.search(found[0]) or _PLACEHOLDER.search(found[0])) else ""


def _is_plain_password(text: str, named: re.Match[str], word: str) -> bool:
    """Whether a plain word is the password, and not the sentence going on, as in "is required" or "is too short"."""
    if len(word) < _SHORTEST_WORD or not _PLAIN_WORD.fullmatch(word):
        return False
    if _PLACEHOLDER.search(word) or _NO_VALUE.fullmatch(word) or word.lower() in _TYPE_NAMES:
        return False
    start = named.start("value")
    end, joint = start + len(word), text[named.end("password") : start]
    if text[start - 1] in "\"'":
        return text.startswith(text[start - 1], end)
    is_of_any = joint in (" is ", " was ") and _ANY_PASSWORD.search(text[max(0, named.start() - 40) : named.start()])
    # What follows "the password you chose is" is too often no password to go by a plain word.
    if is_of_any or _LOOSE_JOINT.fullmatch(joint) or _DESCRIPTION.fullmatch(word):
        return False
    # In a table's header, the next cell is another heading.
    if "|" in joint:
        return bool(_END_OF_ROW.match(text, end))
    # Code passes a variable, as in `login(password=entered)`, and a form's next line is its next label.
    is_code = "=" in joint and (" " in joint or text.startswith((",", ")", ";"), end))
    return not (is_code or "\n" in joint) and bool(_CLAUSE_END.match(text, end))


def _looks_chosen(value: str) -> bool:
    """Whether it could be a real secret, unlike a word of the sentence, a placeholder or a piece of code."""
    if _PLACEHOLDER.search(value) or _NO_VALUE.fullmatch(value):
        return False
    return bool(re.search(r"\d|\w[!@#$%^&+]\w|(?:[a-z][A-Z].{0,6}){4}", value))


@cache
def _formats() -> list[tuple[re.Pattern[str], str]]:
    return [(_as_word(source), what) for source, what in _sources()]


@cache
def _any_format() -> re.Pattern[str]:
    """Most texts hold no key, and one search tells that far sooner than one for each format."""
    return _as_word("|".join(source for source, _ in _sources()))


def _sources() -> Iterator[tuple[str, str]]:
    yield from _MORE_FORMATS.items()
    for name, what in _DETECTORS.items():
        module, detector = name.split(".")
        for pattern in getattr(import_module(f"detect_secrets.plugins.{module}"), detector).denylist:
            yield f"(?i:{pattern.pattern})" if pattern.flags & re.IGNORECASE else pattern.pattern, what


def _as_word(source: str) -> re.Pattern[str]:
    """Starting only where a word starts keeps the search linear, and a key out of the middle of a hash."""
    return re.compile(rf"(?<![A-Za-z\d])(?<!\w-)(?:{source})[\w-]*", re.ASCII)
