"""Keys that any two versions of a paper are likely to share.

Among 100,000 papers remembered, they pick out the few that are worth comparing with a new one.
"""

import hashlib
from itertools import combinations, product

from litcoach._dedupe.identifiers import identifiers_of
from litcoach._dedupe.profile import Profile, author_key
from litcoach._model.paper import Paper

_TITLE_WORDS = 3
_FIRST_AUTHORS, _LAST_AUTHORS = 3, 2


def keys_of(paper: Paper) -> set[int]:
    profile = Profile(paper)
    longest = sorted(set(profile.title.split()), key=lambda word: (-len(word), word))[:_TITLE_WORDS]
    # Authors are mostly added in the middle of a list.
    ends = (*paper.authors[:_FIRST_AUTHORS], *paper.authors[-_LAST_AUTHORS:])
    team = sorted(set(filter(None, map(author_key, ends))))
    keys = [
        *identifiers_of(paper),
        *(link.lower() for link in paper.links),
        profile.title,
        *map("/".join, product(profile.first_author, (word[:7] for word in longest))),
        *map("+".join, combinations(team, 2) if len(team) > 1 else [team] * len(team)),
    ]
    return {int.from_bytes(hashlib.blake2b(key.encode(), digest_size=6).digest()) for key in keys}
