from collections import Counter

import pytest
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu

from tests.gui import gestures as do


def repeated(keys):
    return [text for text, count in Counter(key.toString() for key in keys).items() if text and count > 1]


@pytest.mark.parametrize("place", [("graph", "validator"), ("suite", "suite")])
def test_no_mnemonics_or_shortcuts_clash(window, place):
    do.go(window, *place)
    bar = window.menuBar()
    menus = bar.findChildren(QMenu)
    for menu in bar, *menus:
        assert not repeated(QKeySequence.mnemonic(item.text()) for item in menu.actions())
    assert not repeated(keys for menu in menus for item in menu.actions() for keys in item.shortcuts())
