"""Any text gives the throws that it denotes, or an InputError."""

from hypothesis import given
from hypothesis import strategies as st
from text_strategies import corrupt_text, quick_settings

from playgrad import InputError
from playgrad.games.rps.notation import SPELLINGS, parse_throws

words = st.lists(st.sampled_from(sorted(SPELLINGS)), min_size=1, max_size=12)


@quick_settings
@given(words, st.sampled_from([" ", ",", "，", "\n", "\r\n", " -> ", "\t"]), st.booleans())
def test_throws_in_any_spelling_and_in_a_table(spellings, separator, is_upper_case):
    throws = "".join(SPELLINGS[word] for word in spellings)
    text = separator.join(spellings)
    assert parse_throws(text.upper() if is_upper_case else text).throws == throws
    table = "round,throw\n" + "".join(f"{n},{word}\n" for n, word in enumerate(spellings))
    assert parse_throws(table).throws == throws


@quick_settings
@given(words, st.sampled_from([("", " "), ("n,go\n1,", "\n2,")]), st.data())
def test_damaged_throws_are_refused_or_are_throws(spellings, layout, data):
    header, separator = layout
    text = header + separator.join(spellings)
    assert parse_throws(text).throws == "".join(SPELLINGS[word] for word in spellings)
    try:
        throws = parse_throws(data.draw(corrupt_text(text))).throws
    except InputError:
        return
    assert throws
    assert set(throws) <= set("RPS")
