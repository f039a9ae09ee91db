from threading import Thread

import pytest

from workbench.gui.models.loading import loading
from workbench.models.local.progress import LOADING


@pytest.fixture
def no_earlier_listener(monkeypatch):
    monkeypatch.setattr(LOADING, "handlers", [])
    loading.cache_clear()


def test_the_status_bar_shows_what_another_thread_is_loading(no_earlier_listener, window, qtbot):
    Thread(target=LOADING.info, args=("Loading the local judge.",)).start()
    qtbot.waitUntil(lambda: window.statusBar().currentMessage() == "Loading the local judge.")
