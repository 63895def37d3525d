"""Keys that any two versions of a paper are likely to share.

Among 100,000 papers remembered, they pick out the few that are worth comparing with a new one.
"""

import hashlib
from itertools import combinations

from litcoach._dedupe.identifiers import identifiers_of
from litcoach._dedupe.profile import Profile, author_key
from litcoach._model.paper import Paper

_TITLE_WORDS = 3
_WORD_CHARACTERS = 7
_FIRST_AUTHORS = 3
_LAST_AUTHORS = 2
_KEY_BYTES = 6


def keys_of(paper: Paper) -> set[int]:
    """Return the hashes of a paper's identifiers, links, title and authors.

    State files hold these numbers, so a change to them needs a new format and a migration.
    """
    profile = Profile(paper)
    keys = [*identifiers_of(paper), profile.title]
    keys += [link.lower() for link in paper.links]
    keys += _first_author_keys(profile)
    keys += _team_keys(paper)
    return {_hash(key) for key in keys}


def key_of_id(paper: Paper) -> int:
    """Return the one of a paper's keys that its own id gives."""
    return _hash(paper.id.lower())


def _first_author_keys(profile: Profile) -> list[str]:
    """Pair the first author with the start of each of the title's longest words."""
    words = sorted(set(profile.title.split()), key=lambda word: (-len(word), word))
    keys = []
    for name in profile.first_author:
        for word in words[:_TITLE_WORDS]:
            keys.append(f"{name}/{word[:_WORD_CHARACTERS]}")
    return keys


def _team_keys(paper: Paper) -> list[str]:
    """Pair the authors at the list's two ends, as authors are mostly added in the middle."""
    names = set()
    for author in (*paper.authors[:_FIRST_AUTHORS], *paper.authors[-_LAST_AUTHORS:]):
        name = author_key(author)
        if name:
            names.add(name)
    if len(names) == 1:
        return list(names)
    return [f"{first}+{second}" for first, second in combinations(sorted(names), 2)]


def _hash(key: str) -> int:
    return int.from_bytes(hashlib.blake2b(key.encode(), digest_size=_KEY_BYTES).digest())
