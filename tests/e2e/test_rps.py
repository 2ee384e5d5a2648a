"""A person plays rock-paper-scissors, and the numbers on the page are those of native Python."""

from browser import click_button
from playwright.sync_api import expect

from playgrad.files.loading import shipped
from playgrad.games import rps
from playgrad.games.rps.match import play_match
from playgrad.games.rps.rules import NAMES


def test_playing_by_hand(visit):
    page, bot = visit("rps"), rps.Classic()
    bot.learner.rates[:] = shipped("rps").players["rates"]
    for throw in "RPS" + "S" * 10:
        bot.observe(bot.act(), throw)
    for name in "Rock", "Paper", "Scissors":
        click_button(page, name)
    page.keyboard.type("sS" * 5)
    expect(page.locator("#throws")).to_have_text("213")
    for name, rate in zip(NAMES.values(), bot.learner.rates, strict=True):
        expect(page.locator(f"#rate-{name}")).to_have_text(f"{rate:.3f}")
    click_button(page, "Reset")
    expect(page.locator("#rate-paper")).to_have_text("1.000")

    for name in "Markov", "Champion":
        click_button(page, name)
        page.keyboard.type("rps" * 8)
        expect(page.locator("#throws")).to_have_text("24")
        expect(page.locator("#reason")).to_contain_text("It expected scissors")
        click_button(page, "Reset")
        expect(page.locator("#throws")).to_have_text("0")
    page.keyboard.type("r" * 20)
    click_button(page, "Peek")
    expect(page.locator("#next-throw")).to_contain_text("is paper")
    click_button(page, "Your habits")
    expect(page.locator("#luck")).to_have_text("Yes")
    expect(page.locator("#habits")).to_contain_text("favours rock a habit")


def test_long_runs_and_the_round_robin(visit):
    page = visit("rps")
    click_button(page, "Long runs")
    page.fill("#pasted", "rock <b>lizard")
    expect(page.locator("#pasted-error")).to_contain_text("'<b' is not a throw")
    file = {"name": "a.txt", "mimeType": "text/plain", "buffer": "石头 布 剪刀".encode("utf-16")}
    page.set_input_files("#file", file)
    expect(page.locator("#reading")).to_contain_text("Read 3 from the file: rock, paper, scissors.")
    click_button(page, "Champion")
    click_button(page, "Run 10,000")
    click_button(page, "Stop")
    expect(page.locator("#task")).to_have_count(0)
    click_button(page, "Run 1,000")
    expect(page.locator("#throws")).to_have_text("1,000")
    assert float(page.text_content("#gain")) <= -0.98

    click_button(page, "Round robin")
    click_button(page, "100")
    expect(page.locator("#league tbody th").first).to_have_text("Champion")
    names = page.locator("#league tbody th[scope=row]").all_text_contents()
    cells = page.locator("#league tbody tr").nth(names.index("Markov")).locator("td:not(.mean)")
    result = play_match("markov", "mostly rock", 100, seed=0)
    expect(cells.nth(names.index("mostly rock"))).to_have_text(f"{100 * result:+.0f}")
