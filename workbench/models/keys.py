"""API keys: from the environment, else from the system keyring."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

from workbench.models.base import ModelSetupError
from workbench.models.settings import BUILT_IN, ModelSettings, Server

_SERVICE = "validation-workbench"


def key_for(name: str, server: Server) -> str:
    """Empty for an endpoint that is set up with no key."""
    key = os.environ.get(server.key_variable, "").strip()
    if key:
        return checked_key(key, server.key_variable)
    if server.keyring and (key := _stored(_entry(name, server))):
        return key
    if server.key_variable or server.keyring:
        variable = f"Set the environment variable {server.key_variable}, or enter" if server.key_variable else "Enter"
        raise ModelSetupError(f"{name} needs an API key. {variable} one under Run › Models in the window.")
    return ""


def keyring_keys(settings: ModelSettings) -> list[str]:
    """Those that the user has entered. A keyring that cannot be read has given no key to leak."""
    keys = []
    for name, server in settings.servers().items():
        if server.keyring:
            with suppress(ModelSetupError):
                keys.append(_stored(_entry(name, server)))
    return keys


def checked_key(key: str, source: str) -> str:
    if not (key.isascii() and key.isprintable()):
        raise ModelSetupError(f"{source} holds a character that no API key has. Copy the key into it again.")
    return key


def store_key(name: str, server: Server, key: str) -> None:
    import keyring

    with _faults():
        keyring.set_password(_SERVICE, _entry(name, server), checked_key(key, "The key field"))
    _stored.cache_clear()


def forget_key(name: str, server: Server) -> None:
    import keyring

    with _faults(), suppress(keyring.errors.PasswordDeleteError):
        keyring.delete_password(_SERVICE, _entry(name, server))
    _stored.cache_clear()


def _entry(name: str, server: Server) -> str:
    # A key belongs to the address that it was entered for.
    return name if name in BUILT_IN else f"{name} {server.url}"


@cache
def _stored(entry: str) -> str:
    import keyring

    with _faults():
        return keyring.get_password(_SERVICE, entry) or ""


@contextmanager
def _faults() -> Iterator[None]:
    from keyring.errors import KeyringError, NoKeyringError

    try:
        yield
    except KeyringError as error:
        cause = "This system has no keyring" if isinstance(error, NoKeyringError) else f"The keyring failed ({error})"
        raise ModelSetupError(f"{cause}. Give the key in an environment variable instead.") from None
