"""Matches a solver's free text to an object category, furniture or a room, allowing for common synonyms."""

import re
from collections.abc import Collection

from datagen.language.answer_matching import NamesByOption, find_option_mentions, match_option, tokenize_words
from datagen.world.catalog import FURNITURE, OBJECTS, get_kinds_with_tag

_OBJECT_SYNONYMS = {
    "Alarm_Clock": ("clock", "alarm"),
    "Book": ("notebook", "novel"),
    "Bowl": ("dish",),
    "Bread": ("loaf", "loaves", "baguette", "bun", "roll"),
    "Cellphone": ("cell phone", "smart phone", "mobile", "telephone"),
    "Cloth": ("rag", "dish cloth", "wash cloth", "napkin", "towel"),
    "Cup": ("glass", "tumbler", "mug"),
    "Glue_Bottle": ("glue", "bottle"),
    "Hammer": ("mallet",),
    "Hand_Towel": ("towel", "wash cloth", "cloth"),
    "Keys": ("key", "keychain", "key ring"),
    "Ladle": ("spoon", "scoop"),
    "Marker": ("pen", "felt tip", "highlighter"),
    "Mug": ("cup", "teacup"),
    "Plate": ("dish", "saucer", "platter"),
    "Potato": ("spud",),
    "Remote": ("remote control", "controller", "clicker"),
    "Rubber_Duck": ("duck", "duckie", "ducky"),
    "Soap_Bottle": ("soap", "soap dispenser", "bottle"),
    "Spatula": ("turner", "flipper"),
    "Spray_Bottle": ("spray", "sprayer", "spritzer", "cleaner", "bottle"),
    "Toy_Block": ("block", "cube", "brick"),
    "Toy_Car": ("car",),
    "Wallet": ("purse", "billfold"),
    "Watch": ("wrist watch",),
    "Wrench": ("spanner",),
}
_LOCATION_SYNONYMS = {  # Keyed by the noun of a furniture kind or a room.
    "countertop": ("counter", "worktop"),
    "dresser": ("chest of drawers", "chest", "bureau", "commode"),
    "filing cabinet": ("file cabinet", "cabinet"),
    "fridge": ("refrigerator", "ice box"),
    "hamper": ("laundry basket", "laundry bin", "clothes basket", "laundry", "basket"),
    "living room": ("lounge", "sitting room"),
    "side table": ("night stand", "night table", "bedside table", "end table", "bedside cabinet", "bedside drawer"),
    "sofa": ("couch",),
    "study": ("office",),
    "trunk": ("storage chest", "toy chest", "toy box", "wooden chest", "chest"),
    "tv stand": ("tv table", "tv unit", "television stand"),
}
_NULL_PLACEMENT = re.compile(
    r"^(?:n a|left)?$|\b(?:none|null|nowhere|nothing|leave|stays?|keep|unchanged|unmoved|untouched|not move$)\b"
    r"|(?<!the )\bleft (?:alone|as|in|on|out|there|where)\b"
)
_OTHER_DESTINATION = re.compile(
    r"\b(?:drawer|cupboard|cabinet|closet|wardrobe|pantry|shelf|shelve|box|bin|trash|sink)(?:s|es)?\b"
    r"|\b(?:or|not leave|don t leave)\b"
    r"|\b(?:leave|left|stays?|keep)(?: \w+){0,3}? (?:in|inside|into|on|under) "
    r"(?!(?:\w+ ){0,3}(?:place|spot|position|location|table|desk|counter|countertop|surface|home|house)\b)"
)
_LOCATION_SUFFIX = re.compile(r"(?<=\w) (?:on|in|from|next to|beside|near)\b.*")  # "the tomato on the plate"
_DISAMBIGUATOR = re.compile(r"^(?:larg|small|tall|low)e(?:r|st) |(?<=\w) (?:with|next to|under|in|on) .*")


def match_category(text: str, categories: Collection[str]) -> str | None:
    """Return the one of `categories` that `text` names, or None. The last noun decides: "dish towel" is a towel."""
    names: dict[str, tuple[str, ...]] = {}
    synonyms: dict[str, tuple[str, ...]] = {}
    for category in categories:
        kind = OBJECTS.get(category)
        names[category] = (category, kind.noun, kind.plural) if kind else (category,)
        synonyms[category] = (*_OBJECT_SYNONYMS.get(category, ()), *(kind.synonyms if kind else ()))
    phrase = _LOCATION_SUFFIX.sub("", " ".join(tokenize_words(text)))
    mentions = find_option_mentions(phrase, names, synonyms)
    candidates = [mention.option for mention in mentions if mention.end == mentions[-1].end]
    return candidates[0] if len(candidates) == 1 and "or" not in phrase.split() else None


def match_receptacle(text: str, options: Collection[str]) -> str | None:
    """Return the receptacle kind that `text` selects, or None.

    "The drawer" matches if exactly one of `options` has drawers.
    """
    if _mentions_receptacle(text):
        return match_option(text, *_get_receptacle_names(tuple(options)))
    return match_option(text, {kind: ("drawer",) for kind in options if has_drawers(kind)})


def match_location(text: str, options: Collection[str]) -> str | None:
    """Return the one of `options` that `text` selects, or None.

    Options name rooms or furniture, such as "larger dresser" or "bedroom with the blue walls". An option's bare noun,
    or a synonym of it, matches if it fits no other option.
    """
    nouns = {option: _DISAMBIGUATOR.sub("", option.lower()) for option in options}
    synonyms = {option: (noun, *_LOCATION_SYNONYMS.get(noun, ())) for option, noun in nouns.items()}
    return match_option(text, {option: (option,) for option in options}, synonyms)


def is_null_placement(text: str | None) -> bool:
    """Return whether `text` says that an object stays on its table, and names no other destination."""
    phrase = " ".join(tokenize_words(text or ""))
    if _mentions_receptacle(text or "") or _OTHER_DESTINATION.search(phrase):
        return False
    return bool(_NULL_PLACEMENT.search(phrase))


def _mentions_receptacle(text: str) -> bool:
    return any(mention.option for mention in find_option_mentions(text, *_get_receptacle_names(())))


def _get_receptacle_names(options: tuple[str, ...]) -> tuple[NamesByOption[str | None], NamesByOption[str | None]]:
    """Return the names and synonyms of all receptacle kinds. A shared synonym goes to the kind in `options`."""
    nouns = {kind: FURNITURE[kind].noun for kind in get_kinds_with_tag("receptacle")}
    option_synonyms = {word for kind in options for word in _LOCATION_SYNONYMS.get(nouns.get(kind, ""), ())}
    # The None entry stops "laundry", a synonym of hamper, from matching inside "laundry room".
    names: dict[str | None, tuple[str, ...]] = {None: ("laundry room",)}
    synonyms: dict[str | None, list[str]] = {}
    for kind, noun in nouns.items():
        names[kind] = (kind, noun)
        synonyms[kind] = [
            word for word in _LOCATION_SYNONYMS.get(noun, ()) if kind in options or word not in option_synonyms
        ]
    return names, synonyms


def has_drawers(kind: str) -> bool:
    mechanism = FURNITURE[kind].build_layout(FURNITURE[kind].size).mechanism
    return mechanism is not None and mechanism.name == "drawer"
