"""Skill implementations. Importing this package registers them all with `execute_skill`."""

from datagen.utils.discovery import import_submodules

import_submodules(__name__)
