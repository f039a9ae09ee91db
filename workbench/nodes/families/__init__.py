"""The built-in node types. Every NodeType in a module here is found by the registry."""
