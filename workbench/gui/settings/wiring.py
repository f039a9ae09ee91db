"""A node's inputs as drop-downs, so that a graph can be wired without a mouse."""

from functools import partial

from PySide6.QtWidgets import QFormLayout, QWidget

from workbench.document import edits
from workbench.document.model import Project, Wire
from workbench.engine import editing
from workbench.gui.session import Session
from workbench.gui.widgets import Choice, label, tip
from workbench.nodes.ports import Port, may_fit


class WiringForm(QWidget):
    def __init__(self, session: Session, graph: str, node: str) -> None:
        super().__init__()
        self._session, self._graph, self._node = session, graph, node
        self._choices: dict[str, Choice] = {}
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapLongRows)

    def refresh(self) -> None:
        nodes = self._session.catalog.nodes(self._graph)
        wires = self._session.project.graphs[self._graph].nodes[self._node].wires
        ports = {port.name: port for port in nodes[self._node].ports.inputs}
        ports |= {name: Port(name, doc="The node has no such input.") for name in wires if name not in ports}
        for name in self._choices.keys() - ports.keys():
            row = self._form.takeRow(self._choices.pop(name))
            for widget in filter(None, (row.labelItem.widget(), row.fieldItem.widget())):
                widget.hide()
                widget.deleteLater()
        sources = [(Wire(name, out.name), out) for name, bound in nodes.items() for out in bound.ports.outputs]
        for name, port in ports.items():
            current = wires.get(name)
            if current and (source := self._session.catalog.source(self._graph, current)):
                current = Wire(current.node, source.name)
            fitting = [wire for wire, out in sources if wire.node != self._node and may_fit(out.kind, port)]
            listed = dict.fromkeys([*fitting, *([current] if current else [])])
            self._choice(port).offer(
                [("not wired", ""), *((str(wire), str(wire)) for wire in listed)], str(current or "")
            )
        # Among checks alone there is nothing to draw, and each input already has its row for a path.
        written = self._session.project.graphs[self._graph].nodes
        is_drawn = any(written[wire.node].check is None for wire, _ in sources)
        self.setVisible(bool(ports) and (is_drawn or bool(wires) or written[self._node].check is None))

    def _choice(self, port: Port) -> Choice:
        if port.name not in self._choices:
            choice = self._choices[port.name] = Choice(f"Input {port.name}")
            choice.setObjectName(f"in.{port.name}")
            choice.setToolTip(tip(f"Takes {port.phrase}. {port.doc}"))
            choice.chosen.connect(partial(self._wire, port.name))
            self._form.addRow(label(port.name, "muted"), choice)
        return self._choices[port.name]

    def _wire(self, port: str, source: str) -> None:
        def change(project: Project) -> Project:
            if source:
                return editing.connect(project, self._graph, Wire.parse(source), self._node, port)
            return edits.put_graph(
                project, self._graph, edits.set_wire(project.graphs[self._graph], self._node, port, None)
            )

        if not self._session.edit(f"Wire {self._node}", change, merge=(self._graph, self._node, "in", port)):
            self.refresh()
