"""The nouns of an imported category."""

import re

from datagen.errors import UserError
from datagen.object_import.library_file import LibraryEntry
from datagen.world.catalog import Catalog, get_installed_catalog
from datagen.world.design.specs import FurnitureKind, ObjectKind

# Validation takes a lowercase word that ends in a digit for a body id.
_NOUN_PATTERN = re.compile(r"(?!.*\b[a-z]+\d+\b)(?!.*\b(\w+) \1\b)(?!(?:a|an|the) )[^\W_]+(?:[ '-][^\W_]+)*")
_PLURAL_RULES = (
    (r"(fish|sheep|deer)$", r"\1"),
    (r"\bmouse$", "mice"),
    (r"(loa|lea|shel|scar|wol|cal|kni)fe?$", r"\1ves"),
    (r"(s|x|z|ch|sh|potato|tomato|mango)$", r"\1es"),
    (r"([^aeiou])y$", r"\1ies"),
    (r"$", "s"),
)


def resolve_nouns(category: str, entry: LibraryEntry) -> tuple[str, str]:
    """Return the singular and plural noun of `category`. Raises `UserError` if a command cannot contain them."""
    replaced_kind = get_installed_catalog().objects.get(category)
    if replaced_kind and not entry.name:
        noun = replaced_kind.noun
        plural = entry.plural or replaced_kind.plural
    else:
        noun = entry.name or " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", category).lower().split())
        plural = entry.plural or _pluralize_noun(noun)
    for key, phrase in (("name", noun), ("plural", plural)):
        if not _NOUN_PATTERN.fullmatch(phrase):
            raise UserError(
                f"{key}={phrase!r} cannot follow 'the' in a command; set {key} to plain words, "
                "without an article, punctuation, a repeated word or a lowercase word that ends in a digit"
            )
    return noun, plural


def check_unique_names(kind: ObjectKind, catalog: Catalog) -> None:
    """Raise `UserError` if `kind` shares its noun or its body name with another kind of `catalog`."""
    other_kinds: list[ObjectKind | FurnitureKind] = [*catalog.objects.values(), *catalog.furniture.values()]
    for other in other_kinds:
        is_object = isinstance(other, ObjectKind)
        if other.name == kind.name and (is_object or kind.name in get_installed_catalog().objects):
            continue
        remedy = f", or call the category {other.name} to replace that one" if is_object else ""
        if other.noun.lower() == kind.noun.lower():
            raise UserError(f"{kind.name} and {other.name} are both called {kind.noun!r}; set another name{remedy}")
        if other.lemma == kind.lemma:
            raise UserError(f"{kind.name} and {other.name} would have the same body names; rename the category{remedy}")


def _pluralize_noun(noun: str) -> str:
    head, separator, complement = noun.partition(" of ")
    if re.search(r"[^su]s$", head):
        raise UserError(
            f"{noun!r} may be a plural; set name and plural, as in `name: pair of tongs, plural: pairs of tongs`"
        )
    pattern, replacement = next(rule for rule in _PLURAL_RULES if re.search(rule[0], head))
    return re.sub(pattern, replacement, head, count=1) + separator + complement
