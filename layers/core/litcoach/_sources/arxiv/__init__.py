"""arXiv, by its own search or by DataCite's daily feed of its announcements."""
