"""Nodes on the clipboard, in a format of their own so that nothing else is taken for them."""

from PySide6.QtCore import QMimeData
from PySide6.QtWidgets import QApplication

from workbench.document.model import Graph
from workbench.document.project_data import DataError, graph_from_data, graph_to_data
from workbench.document.values import parse_json, to_json

MIME_TYPE = "application/x-workbench-nodes+json"


def put(piece: Graph) -> None:
    data = QMimeData()
    data.setData(MIME_TYPE, to_json(graph_to_data(piece)).encode())
    QApplication.clipboard().setMimeData(data)


def has_nodes() -> bool:
    data = QApplication.clipboard().mimeData()
    return data is not None and data.hasFormat(MIME_TYPE)


def take() -> Graph:
    """An empty graph where the clipboard holds no nodes."""
    if not has_nodes():
        return Graph()
    try:
        return graph_from_data(parse_json(bytes(QApplication.clipboard().mimeData().data(MIME_TYPE).data())))
    except (ValueError, DataError):
        return Graph()
