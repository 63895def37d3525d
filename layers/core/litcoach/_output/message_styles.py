"""The ways to write a message's lines, so that other people's text stays text in each."""

import html
import re

from litcoach._output.escaping import safe_address
from litcoach._text.plain import plain

# Each chat has a markup of its own, and most read it in "plain" text too. No escape works in all
# of them, so these characters give way to others that look like them and mean nothing.
_LOOKALIKES = str.maketrans("<>@*_`~|[]{}#\\$", "＜＞＠∗＿ˋ∼∣［］｛｝＃＼＄")
_START_OF_AN_ENTITY = re.compile(r"&(?=\w+;)")
_START_OF_AN_EMOJI = re.compile(r":(?=[\w+-]+:)")
_START_OF_A_LIST = re.compile(r"^(?=[-+=]|\d+[.)] )")
_ADDRESS = re.compile(r"(https?://[\w./%?=+~-]*[\w/])", re.ASCII)
_MARKUP_IN_AN_ADDRESS = str.maketrans({"@": "%40", "_": "%5F", "~": "%7E"})
_WORD_JOINER = "\u2060"


class TextStyle:
    """Plain text. With `is_for_chat`, nothing in it can be a chat's markup or a mention."""

    def __init__(self, *, is_for_chat: bool) -> None:
        self._is_for_chat = is_for_chat

    def text(self, text: str) -> str:
        """Return a text as one line, so that it cannot pose as another part of the message."""
        if self._is_for_chat:
            return without_chat_markup(text)
        return plain(text)

    def heading(self, text: str) -> str:
        """Return the line that stands above a list."""
        return self.text(text)

    def item(self, text: str, url: str = "") -> str:
        """Return an item of a list, with its link if it has one."""
        if not url:
            return f"* {self.text(text)}"
        return f"* {self.text(text)}\n  {_address(url)}"

    def join(self, paragraphs: list[list[str]]) -> str:
        """Return the whole message, given the lines of each paragraph."""
        return "\n\n".join("\n".join(lines) for lines in paragraphs)


class MarkdownStyle(TextStyle):
    """CommonMark, which Apprise turns into each service's dialect."""

    def __init__(self) -> None:
        super().__init__(is_for_chat=True)

    def heading(self, text: str) -> str:
        """Return a line in bold. Few chats have real headings."""
        return f"**{self.text(text)}**"

    def item(self, text: str, url: str = "") -> str:
        """Return an item of a list, as a link if it has one."""
        if not url:
            return f"- {self.text(text)}"
        return f"- [{self.text(text)}]({_address(url)})"


class HtmlStyle(TextStyle):
    """HTML, with only the few tags that chats take too."""

    def text(self, text: str) -> str:
        """Return a text as one line, escaped."""
        return html.escape(super().text(text), quote=False)

    def heading(self, text: str) -> str:
        """Return a line in bold."""
        return f"<b>{self.text(text)}</b>"

    def item(self, text: str, url: str = "") -> str:
        """Return an item of a list, as a link if it has one."""
        if not url:
            return f"• {self.text(text)}"
        return f'• <a href="{_address(url)}">{self.text(text)}</a>'

    def join(self, paragraphs: list[list[str]]) -> str:
        """Return the whole message, given the lines of each paragraph."""
        return "<br><br>".join("<br>".join(lines) for lines in paragraphs)


def without_chat_markup(text: str) -> str:
    """Return a text as one line that no chat takes for markup. Its web addresses still work."""
    parts = []
    for index, part in enumerate(_ADDRESS.split(plain(text))):
        is_address = index % 2 == 1
        if is_address:
            parts.append(_address(part))
        else:
            part = _START_OF_AN_ENTITY.sub("＆", part)
            part = _START_OF_AN_EMOJI.sub("∶", part)
            parts.append(part.translate(_LOOKALIKES))
    return _START_OF_A_LIST.sub(_WORD_JOINER, "".join(parts))


def _address(url: str) -> str:
    """Return a web address that leads to the same place, and has no character of any markup."""
    address = str(safe_address(url)).replace("&amp;", "%26")  # Plain text has no entities.
    return address.translate(_MARKUP_IN_AN_ADDRESS)
