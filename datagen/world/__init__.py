"""Houses as plain data: the catalog, house sources, navigation and object placement."""
