level: standard         # or hard, marathon or lifelong: named presets that a paper can cite
wording: fixed          # varied: one of eight or more phrasings of each command and query
context_minutes: null   # up to 720: the length of the context. lifelong plans that much work; other levels add filler chores
