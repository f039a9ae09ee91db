"""A small picture of one metric: its series, or else its range and mean."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from workbench.checks.narrative.data import Metric, shown
from workbench.checks.narrative.series import Series
from workbench.gui import theme

_Align = Qt.AlignmentFlag
_MOST_DOTS = 40
_GAP = 6


class Plot(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.drawn: Metric | None = None
        self.setAccessibleName("Plot")
        self.setFixedHeight(self.fontMetrics().height() * 6)

    def show_metric(self, metric: Metric) -> None:
        self.drawn = metric
        self.setAccessibleDescription(metric.evidence)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        metric, area = self.drawn, QRectF(self.rect()).adjusted(_GAP, _GAP, -_GAP, 0)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.color("muted"))
            if metric and metric.series:
                _series(painter, area, metric.series, metric.mean)
            elif metric and metric.min is not None and metric.max is not None:
                _range(painter, area, metric.min, metric.max, metric.mean)
            else:
                painter.drawText(area, _Align.AlignCenter, "There is no series or range to draw.")


def _share(value: float, low: float, high: float) -> float:
    return (value - low) / (high - low) if high > low else 0.5


def _series(painter: QPainter, area: QRectF, series: Series, mean: float | None) -> None:
    low, high, font = min(series.values), max(series.values), painter.fontMetrics()
    gutter = max(font.horizontalAdvance(shown(value)) for value in (low, high))
    frame = area.adjusted(gutter + _GAP, 0, 0, -font.height() - _GAP)
    scale = QRectF(area.left(), frame.top() - _GAP, gutter + 1, frame.height() + 2 * _GAP)
    painter.drawText(scale, _Align.AlignRight | _Align.AlignTop, shown(high))
    painter.drawText(scale, _Align.AlignRight | _Align.AlignBottom, shown(low))
    ends = (series.dates[0], series.dates[-1]) if series.dates else (1, len(series.values))
    for end, side in zip(ends, (_Align.AlignLeft, _Align.AlignRight), strict=True):
        painter.drawText(area.adjusted(gutter + _GAP, 0, 0, 0), side | _Align.AlignBottom, str(end))

    def level(value: float) -> float:
        return frame.bottom() - frame.height() * _share(value, low, high)

    if mean is not None and low <= mean <= high:
        painter.setPen(QPen(theme.color("muted"), 1, Qt.PenStyle.DashLine))
        painter.drawLine(QPointF(frame.left(), level(mean)), QPointF(frame.right(), level(mean)))
    painter.setPen(theme.color("border"))
    painter.drawPolyline([frame.topLeft(), frame.bottomLeft(), frame.bottomRight()])
    steps = [day.toordinal() for day in series.dates] or range(len(series.values))
    points = [
        QPointF(frame.left() + frame.width() * _share(step, steps[0], steps[-1]), level(value))
        for step, value in zip(steps, series.values, strict=True)
    ]
    few = len(points) <= _MOST_DOTS
    # Qt strokes a long line quickly only with the thinnest pen.
    painter.setPen(QPen(theme.color("accent"), 1.6 if few else 0))
    painter.drawPolyline(points)
    painter.setBrush(theme.color("accent"))
    for point in points if few else ():
        painter.drawEllipse(point, 1.6, 1.6)


def _range(painter: QPainter, area: QRectF, low: float, high: float, mean: float | None) -> None:
    line, middle = painter.fontMetrics().height(), area.center().y()
    below = QRectF(area.left(), middle + 2 * _GAP, area.width(), line)
    painter.drawText(below, _Align.AlignLeft, f"min {shown(low)}")
    painter.drawText(below, _Align.AlignRight, f"max {shown(high)}")
    painter.setPen(theme.color("accent"))
    painter.setBrush(theme.color("selection"))
    painter.drawRect(QRectF(area.left(), middle - _GAP, area.width(), 2 * _GAP))
    if mean is not None and low <= mean <= high:
        at, words = area.left() + area.width() * _share(mean, low, high), f"mean {shown(mean)}"
        painter.fillRect(QRectF(at - 1.5, middle - _GAP - 3, 3, 2 * _GAP + 6), theme.color("accent"))
        width = painter.fontMetrics().horizontalAdvance(words)
        painter.setPen(theme.color("text"))
        painter.drawText(QPointF(min(max(at - width / 2, area.left()), area.right() - width), middle - 2 * _GAP), words)
