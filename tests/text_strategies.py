"""Hypothesis helpers for the property tests of parsers."""

from hypothesis import settings
from hypothesis import strategies as st

quick_settings = settings(max_examples=60, derandomize=True, deadline=None, database=None)
FRAGMENTS = [*"\n\0 :/-,;\"'.018²٣KkRPwb", "", "nan", "1e308", "9" * 30, "9" * 5000, "SV", "石"]


@st.composite
def corrupt_text(draw, text):
    for _ in range(draw(st.integers(1, 3))):
        start, length = draw(st.integers(0, len(text))), draw(st.integers(0, 3))
        text = text[:start] + draw(st.sampled_from(FRAGMENTS)) + text[start + length :]
    return text
