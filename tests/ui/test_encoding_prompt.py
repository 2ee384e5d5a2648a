"""A page offers encodings for an upload that is not UTF-8."""

import re

import pytest
from lab_helpers import find_english, send_event

from playgrad.core.discovery import open_lab
from playgrad.core.steps import run_steps
from playgrad.files.text import decode_text
from playgrad.sitegen.catalogues import use_locale
from playgrad.sitegen.templates import load_templates
from playgrad.ui.encoding_prompt import find_encoding_options
from playgrad.ui.page import Page

TABLE = "面积,区\n" + "".join(f"{n % 9},{'东西'[n % 2]}\n" for n in range(30))


def get_previews(data):
    return {option.name: option.preview for option in run_steps(find_encoding_options(data))}


def upload_file(page, field, data):
    page.lab.upload_file(field, data)
    page.lab.run_until_idle()
    return page.render_html()


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        ("gb18030", "北京"),
        ("cp1252", "Köln"),
        ("big5", "許功蓋"),  # each character ends in an ASCII byte
        ("shift_jis", "表示"),
        ("cp1251", "Москва"),
        ("euc-kr", "서울"),
        ("cp1250", "Łódź"),
        ("cp1254", "Iğdır"),
        ("macintosh", "Köln"),
    ],
)
def test_preview_shows_the_non_ascii_line(encoding, word):
    data = ("a,b\r\n" * 5000 + f"{word},7\r\nc,d").encode(encoding)
    previews = get_previews(data)
    assert previews[encoding] == [f"{word},7"]
    assert len({decode_text(data, name) for name in previews}) == len(previews)


def test_preview_includes_the_line_that_tells_encodings_apart():
    text = "".join(f"Köln,{n}\n" for n in range(200)) + "Iğdır,1\n"
    previews = get_previews(text.encode("cp1254"))
    assert "Iğdır,1" in previews["cp1254"]
    assert "Iðdýr,1" in previews["cp1252"]


def test_only_encodings_that_decode_the_whole_file_are_offered():
    assert "gb18030" in get_previews(data := TABLE.encode("gbk") * 100)
    assert "gb18030" not in get_previews(data + b"\xe9\n")
    assert get_previews("a,b\n1,2".encode("utf-16be"))["utf-16be"] == ["a,b\n1,2"]
    assert get_previews(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR") == {}


@pytest.mark.parametrize(
    ("name", "tab", "field", "text"),
    [
        ("bowling", "games", "file", "我的保龄球成绩\n" + "X" * 12),
        ("rps", "runs", "file", "石头 布 剪刀"),
        ("golden", "classroom", "form", "张三,12\n李四,20\n王五,31"),
        ("golden", "history", "recording", "１５.４５ 10 20 30 40\n"),
    ],
)
def test_chosen_encoding_gives_the_same_page_as_utf8(name, tab, field, text):
    with use_locale("zh", name):
        page, utf8_page = (Page(open_lab(name), load_templates(), "zh") for _ in range(2))
        initial_html = send_event(page, "press", "tab", tab)
        send_event(utf8_page, "press", "tab", tab)
        expected = upload_file(utf8_page, field, text.encode())
        assert expected != initial_html

        upload_file(page, field, text.encode("gbk"))
        assert send_event(page, "press", "cancel_encoding", "") == initial_html
        html = upload_file(page, field, text.encode("gbk"))
        assert find_english(html, name) == find_english(initial_html, name)
        assert text[:2] in re.search(r'value="gb18030">.*?</button>', html)[0]
        page.lab.press_button("choose_encoding", "gb18030")
        page.lab.run_until_idle()
        assert page.render_html() == expected
        assert page.lab.encoding_prompt is None


def test_preview_is_escaped_and_a_later_upload_dismisses_it():
    page = Page(open_lab("bowling"), load_templates())
    send_event(page, "press", "tab", "games")
    assert "&lt;script&gt;é" in upload_file(page, "file", b"<script>\xe9")
    assert "choose_encoding" not in upload_file(page, "file", b"X" * 12)
