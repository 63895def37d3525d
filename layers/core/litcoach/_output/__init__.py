"""Delivery, exports, pages for reading, and schemas."""
