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
_HEADER = re.compile(r"(?=[AB])\b(?:Bearer|Authorization: Basic) ([\w.~+/=-]{16,})")
_NAMED = re.compile(
    r"(?=[psat])(?:(?P<password>password|passwd|passphrase|pwd)|secret(?:[ _-]?(?:access[ _-]?)?key)?"
    r"|(?:api|access|private|auth)[ _-]?(?:key|token)|(?<!page_)(?<!page)(?<!next_)token)"
    r"(?: for(?: [\w@.-]{1,40}){1,4}?)?[\"']?(?: ?[:=]>?| is(?: now)?:?| (?:has been |was )?(?:re)?set to| \|)\s{0,12}"
    r"[\"']?(?P<value>[^\s\"',;]{6,500})",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"x{6}|\.\.\.|(?<![a-z])(?:your|redacted|placeholder)|[_-]here$|^[<\[{$%]|^(?:my_?)?(?:pass(?:word)?|pwd|secret)$",
    re.IGNORECASE,
)
_NO_VALUE = re.compile(r"[A-Za-z_][\w.]*[(\[].*|https?:.*|[\d-]+\+?-[a-z-]+|(?:AES|SHA|RSA)-?\d+\S*")
_TYPE_NAMES = frozenset(("string", "required", "optional", "hidden", "example"))
_SHORTEST_KEY = 12


def secrets(text: str) -> Iterator[Find]:
    """Keys in a known format, then values that the words before them call secret. Placeholders are neither."""
    for found in _PRIVATE_KEY.finditer(text):
        yield Find("a private key", *found.span())
    for pattern, what in _formats() if _any_format().search(text) else ():
        for found in pattern.finditer(text):
            if not _PLACEHOLDER.search(found[0]):
                yield Find(what, *found.span())
    for found in _URL_PASSWORD.finditer(text):
        if not _PLACEHOLDER.search(found[1]):
            yield Find("a password", *found.span(1))
    for found in _HEADER.finditer(text):
        if _looks_chosen(found[1]):
            yield Find("an access token", found.start(1), found.start(1) + len(found[1].rstrip(".")))
    for found in _NAMED.finditer(text):
        value, start = found["value"].rstrip(".)}?:"), found.start("value")
        if _looks_chosen(value) and (found["password"] or len(value) >= _SHORTEST_KEY):
            yield Find("a password" if found["password"] else "a secret key", start, start + len(value))
        elif found["password"] and _is_quoted_word(text, start, value):
            yield Find("a password", start, start + len(value))


def _is_quoted_word(text: str, start: int, value: str) -> bool:
    """Quotes show that a plain word is the password, and not the sentence going on, as in "is required"."""
    is_quoted = text[start - 1] in "\"'" and text.startswith(text[start - 1], start + len(value))
    return is_quoted and value.isalpha() and not (_PLACEHOLDER.search(value) or value.lower() in _TYPE_NAMES)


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
