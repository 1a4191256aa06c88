"""What multialt tells its users, as data, and the words for it."""

from multialt.notices.notice import Notice, Notify, on_page, shared_texts

__all__ = ["Notice", "Notify", "on_page", "shared_texts"]
