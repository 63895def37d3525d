"""One package for each service, over two shared kinds: the daily feed and the search."""
