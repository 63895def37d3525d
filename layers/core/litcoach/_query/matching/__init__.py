"""Matching: deciding which papers are hits."""
