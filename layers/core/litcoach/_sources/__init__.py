"""The sources: one package for each service, built from a few shared parts.

`source.py` says what a source is, and `registry.py` lists them. A source is a loop over pages:

- `feed.py` yields the days of a service that is read whole.
- `shared_search.py` yields the pages of a service that is sent terms, which `search.py` describes.
- `hits.py` matches each page against the queries, and keeps the hits.
- `coverage.py` is the account of what was read and what is missing. With the hits, it makes the
  source's result.
- `standin.py` asks a second service for the days that the first could not give.
- `lookup.py` says how a source finds its papers by id.
"""
