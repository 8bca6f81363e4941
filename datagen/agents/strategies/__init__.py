"""The built-in memory strategies. Every `Strategy` subclass here that defines `name` is discovered automatically."""
