"""Splits a pasted chat into messages, so that no digit of a timestamp or a sender is a bid.

inline    `[10:01] Ann: 12`: the sender and the text share a line
stacked   `Ann 10:01`, `10:01 Ann` or `Ann:` is a header, and the text is on the lines below
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ....core.i18n import tr
from .text import DATE, DAY, FULL_DATE, HAN, TIMESTAMP, Line, create_line_error

# Zoom's “From Ann to Everyone”. With a capital, To may also be a surname.
AUDIENCE = r" to (?:Everyone|All|Hosts and panelists|(?!to )[^:]+\((?:Direct Message|Privately)\))"
ADDRESSED = re.compile(
    rf"(?:From|Von|De|从|来自) (.+?)(?: (?:to|an|à|a|para|对|到|发给) .+|(?i:{AUDIENCE}))?"
)
WITH_AUDIENCE = re.compile(rf"(?:From )?(.+?)(?:{AUDIENCE}| ?(?:对|发给) ?所有人说?)", re.I)
TIMESTAMP_ALONE = re.compile(TIMESTAMP, re.I)
TIMESTAMP_FIRST = re.compile(rf"({TIMESTAMP})(?:\s++[-–]\s++|\s++|(?<=\]))(\S.*)", re.I)
TIMESTAMP_AFTER_NAME = re.compile(
    rf"([^:]{{1,100}}?)(?:(?:[,:]| [—–-])?\s++|:|(?<={HAN})(?=\d\d?:\d\d:)|(?=[\[(]))"
    rf"({TIMESTAMP})(?:(?::\s*+|\s++|(?<=\]))(.*))?",
    re.I,
)
BARE_CLOCK = re.compile(r"\d\d?:\d\d")  # it could also be the end of a name, a colon and a bid
HAS_DATE = re.compile(FULL_DATE, re.I)
PHONE_OR_ID = re.compile(r"\+\d(?:[ ()‐-]{0,2}\d){6,}|\d{5,}")
BIDS_ALONE = re.compile(r"[\d\s.,;、+-]+")
NAMED_BIDS = re.compile(rf"[^:]+: {BIDS_ALONE.pattern}")
BULLET = re.compile(r"^(?:\d{1,3}(?:[.)] ?|、 ?)|[-*•] )(?=[^\d\s.,;|:+-])")
TITLE = re.compile(
    r"#( [^;]*|接龙)|例[ :].*|sep=.|```|[|: -]*---[|: -]*|={3,}|消息(记录|分组|对象)[(:].*"
    r"|(((golden point|game|bids|guesses|answers|for|in|of)[ ,:–—-]+)*(round|class|week) ?\d+"
    r"( (bids|guesses|answers))?|[^\d:]*第 ?\w{1,3} ?轮)[\s:,;]*",
    re.I,
)
DATE_DIVIDER = re.compile(rf"[—–\s-]*+(?:{DAY},? )?{DATE}[—–\s-]*", re.I)
ANNOTATION = re.compile(
    r"Reacted to .*|Replying to .*|Removed an? .* reaction.*|\[(In reply to|Forwarded from) .*\]"
    r"|\d+ repl(y|ies).*|Last reply .*|(like|heart|laugh|surprised) \d+",
    re.I,
)
# A shortcode such as :100: has no digit before it, unlike the minutes of 10:30:15.
EMOJI = re.compile(r"((?<!\d):\d+:|:(?!\d+:)[\w+-]+:|[\u2600-\u27bf\ufe0f\U0001f300-\U0001faff])+")
REACTION = re.compile(rf"{EMOJI.pattern}|\d+ \w+ reactions?\b.*")  # a count may follow it
APPENDED_BIDS = re.compile(rf"(?:{HAN}{{2,4}} ?|(?:[^\W\da-z]\S* ){{1,3}})[\d\s.,、]+")
EDIT_MARK = re.compile(r" ?(<[^<>\d]+>|\((edited|已编辑)\))$", re.I)


class Message(NamedTuple):
    line: Line
    sender: str | None  # None for a line that is no chat message, such as a typed “Ann 12”
    text: str


class Header(NamedTuple):
    sender: str
    text: str = ""  # of an inline message
    is_ambiguous: bool = False  # it is a header only if a message follows


def is_chat_line(text: str) -> bool:
    """Whether `text` is a timestamp and then a sender, as opposed to a row of a table."""
    match = TIMESTAMP_FIRST.fullmatch(text.strip())
    return bool(match and (text.lstrip()[0] == "[" or re.match(r"[^\t,;]+:(\s|$)", match[2])))


def ends_with_timestamp(text: str) -> bool:
    match = TIMESTAMP_AFTER_NAME.fullmatch(text.strip())
    return bool(match and not match[3])


def split_messages(lines: Sequence[Line]) -> Iterator[Message]:
    """A message without a digit has the text "". Titles, dividers and notices are left out."""
    lines = [Line(number, text.strip(" ")) for number, text in lines]
    lines = [line for line in lines if line.text.strip() and not TITLE.fullmatch(line.text)]
    blocks = _split_blocks(lines)
    is_chat = any(header and _has_bids(header, block) for header, block in blocks)
    for header, block in blocks:
        if header and (is_chat or not header.is_ambiguous):
            yield from _read_block(header, block, is_last=block is blocks[-1][1])
        else:
            yield from _read_typed([line for line in block if not (is_chat and _is_divider(line))])


def _split_blocks(lines: Sequence[Line]) -> list[tuple[Header | None, list[Line]]]:
    """Each block has its header's line, if it has a header, and the lines up to the next one."""
    texts = [line.text.strip() for line in lines]
    headers = [_parse_header(text) for text in texts]
    has_dated_inline = any(
        header and header.text and not header.is_ambiguous and HAS_DATE.search(text)
        for header, text in zip(headers, texts, strict=True)
    )
    blocks: list[tuple[Header | None, list[Line]]] = [(None, [])]
    for index, (line, text, header) in enumerate(zip(lines, texts, headers, strict=True)):
        current_header, block = blocks[-1]
        if header and not (has_dated_inline and _is_notice(text)):
            blocks.append((header, [line]))
        elif header:
            blocks.append((None, []))
        elif TIMESTAMP_ALONE.fullmatch(text) and headers[index + 1 : index + 2] == [None]:
            # The sender is on the line above, or else is that of the last message.
            if len(block) > bool(current_header) and _can_be_sender(block[-1].text):
                name_line = block.pop()
                sender = name_line.text.strip()
                if block and block[-1].text.endswith(f" by {sender}"):  # Teams' preview
                    block.pop()
                blocks.append((Header(sender), [name_line]))
            elif current_header:
                blocks.append((Header(current_header.sender, is_ambiguous=True), [line]))
            else:
                block.append(line)
        else:
            block.append(line)
    return blocks


def _parse_header(text: str) -> Header | None:
    if text.startswith('"') or TIMESTAMP_ALONE.fullmatch(text):
        return None
    if match := TIMESTAMP_FIRST.fullmatch(text):
        sender, colon, body = match[2].partition(":")
        if addressed := ADDRESSED.fullmatch(sender.strip()):
            sender = addressed[1]
        return Header(_clean_sender(sender), body.strip(), is_ambiguous=not colon)
    match = TIMESTAMP_AFTER_NAME.fullmatch(text)
    if match and not (match[3] and BARE_CLOCK.fullmatch(match[2])):
        return Header(_clean_sender(match[1]), match[3] or "", is_ambiguous=not match[3])
    sender, colon, body = text.partition(":")
    if colon and (not body or WITH_AUDIENCE.fullmatch(sender)):
        return Header(_clean_sender(sender), body.strip(), is_ambiguous=not body)
    return None


def _clean_sender(text: str) -> str:
    text = text.strip().removeprefix("> ").removeprefix("~").strip()
    return match[1] if (match := WITH_AUDIENCE.fullmatch(text)) else text


def _is_notice(text: str) -> bool:
    """Such as WhatsApp's “1/6/27, 10:01 - Ann added +44 7700 900123”, which has no sender."""
    match = TIMESTAMP_FIRST.fullmatch(text)
    return bool(match and ":" not in match[2] and HAS_DATE.search(match[1]))


def _can_be_sender(text: str) -> bool:
    text = text.strip()
    if PHONE_OR_ID.fullmatch(text):
        return True
    return not (":" in text or BIDS_ALONE.fullmatch(EDIT_MARK.sub("", text)))


def _is_divider(line: Line) -> bool:
    text = line.text.strip()
    return bool(TIMESTAMP_ALONE.fullmatch(text) or DATE_DIVIDER.fullmatch(text))


def _has_bids(header: Header, block: Sequence[Line]) -> bool:
    body = _get_body(header, block)
    return bool(body and BIDS_ALONE.fullmatch(body[0][1]))


def _get_body(header: Header, block: Sequence[Line]) -> list[tuple[Line, str]]:
    """The lines of a message that have a digit, with their text, without the app's annotations."""
    body: list[tuple[Line, str]] = []
    previous_text = ""
    for line in block:
        text = EDIT_MARK.sub("", header.text if line is block[0] else line.text.strip())
        is_reaction_count = bool(body and REACTION.fullmatch(previous_text) and text.isdecimal())
        previous_text = text
        if is_reaction_count or any(p.fullmatch(text) for p in (REACTION, ANNOTATION, TITLE)):
            continue
        text = EMOJI.sub(" ", text).strip()
        if re.search(r"\d", text) and (line is block[0] or not _is_divider(line)):
            body.append((line, text))
    return body


def _read_block(header: Header, block: Sequence[Line], is_last: bool) -> Iterator[Message]:
    """The sender's bids, and then any lines that were typed under the message."""
    body = _get_body(header, block)
    if len(block) == 1 and header.is_ambiguous and re.search(r"\s[\d.,]+$", header.sender):
        first = TIMESTAMP_FIRST.fullmatch(block[0].text.strip())  # “10:01 Ann 12”
        yield Message(block[0], None, first[2] if first else block[0].text)
        return
    bid_count = next(
        (index for index, (_, text) in enumerate(body) if not BIDS_ALONE.fullmatch(text)), len(body)
    )
    if body and not bid_count and not BULLET.match(body[0][1]):
        line, text = body[0]
        is_first_line = line is block[0 if header.text else 1]
        if is_first_line or not (is_last and NAMED_BIDS.fullmatch(text)):
            bid_count = 1  # words and digits: the caller reports the line
    text = " ".join(text for _, text in body[:bid_count])
    yield Message(body[0][0] if bid_count else block[0], header.sender, text)
    for line, text in body[bid_count:]:
        # “sorry 13” continues the message, and “Bo 13” at the very end is another player.
        is_typed_list = block[0].text.strip() == f"{header.sender}:"
        is_appended = (is_last or is_typed_list) and APPENDED_BIDS.fullmatch(text)
        if not (is_appended or ":" in text or BULLET.match(text)):
            problem = tr("If it is talk, delete it. If it is a bid, put a colon after the name.")
            raise create_line_error(line, problem)
        yield from _read_typed([line])


def _read_typed(lines: Sequence[Line]) -> Iterator[Message]:
    for line in lines:
        match = TIMESTAMP_FIRST.fullmatch(line.text.strip())
        yield Message(line, None, BULLET.sub("", match[2] if match else line.text))
