"""The graph canvas. NodeGraphQt draws it; the document owns the data, the rules and undo."""
