"""The explorer, used in Chromium as a person would use it."""

import networkx as nx
import pandas as pd
import pytest

from tiecast.config.layout import Layout
from tiecast.network.build import build_network
from tiecast.report import explorer
from tiecast.report.explorer import write_explorer


def opened(browser, settings, width=1300):
    """The page, and a list that collects its errors and whatever it tries to fetch."""
    write_explorer(settings)
    page, trouble = browser.new_page(viewport={"width": width, "height": 900}, offline=True), []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.on(
        "request", lambda request: request.url.startswith(("file:", "data:")) or trouble.append(request.url)
    )
    page.goto(Layout(settings.output).explorer.as_uri())
    page.wait_for_selector("body[data-ready]")
    return page, trouble


@pytest.fixture(scope="module")
def session(browser, club_run):
    return opened(browser, club_run)


@pytest.fixture
def page(session):
    session[0].set_viewport_size({"width": 1300, "height": 900})
    yield session[0]
    assert session[1] == []
    assert session[0].title() == "tiecast: explore club"


def find(page, name):
    page.fill("#search", name)
    page.press("#search", "Enter")


def column(page, table, number):
    return page.locator(f"#{table} tbody td:nth-child({number})").all_text_contents()


def drawn(page, layer):
    return page.evaluate("layer => Bokeh.documents[0].get_model_by_name(layer).data", layer)


def test_a_search_finds_any_id_and_lights_up_its_neighbours(page, club):
    for name in [*list(club)[:4], "m9"]:
        find(page, name)
        assert page.text_content("#actor") == name
        assert set(drawn(page, "lit actors")["name"]) == {name, *club[name]}
    assert {*column(page, "ties", 1), *column(page, "ties", 2)} == {"m9", *club["m9"]}
    assert page.locator("main img, main script, td b").count() == 0
    page.fill("#search", "nobody")
    assert "No actor" in page.text_content("#matches")


def test_a_click_in_the_drawing_chooses_the_actor_there(page):
    find(page, "m9")
    # The drawing follows a change in the page's layout a frame later.
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    actors = drawn(page, "actors")
    place = actors["name"].index("<img src=x>")
    frame = page.evaluate(
        "(({x0, y0, width, height}) => [x0, y0, width, height])(Bokeh.index.roots[0].frame.bbox)"
    )
    x, y = (0.5 + sign * actors[axis][place] / 2.16 for axis, sign in (("x", 1), ("y", -1)))
    page.click("#drawing", position={"x": frame[0] + x * frame[2], "y": frame[1] + y * frame[3]})
    # Bokeh reports a click late, and only this actor's id has this text.
    page.wait_for_selector("#actor:has-text('img')")
    assert page.text_content("#actor") == "<img src=x>"
    assert column(page, "labels", 2) + column(page, "labels", 3) == ["Officer", "60%"]


def test_a_reason_lights_up_the_neighbours_concerned(page, club):
    find(page, "m33")
    page.locator("#links").get_by_text("show").first.click()
    pair = column(page, "links", 1)[0], column(page, "links", 2)[0]
    assert set(drawn(page, "lit actors")["name"]) == {*pair, *nx.common_neighbors(club, *pair)}
    assert "<b>shared</b> friends; both active" in page.text_content("#why")
    find(page, "m8")
    page.locator("#labels").get_by_text("show").click()
    officers = {other for other in club["m8"] if club.nodes[other]["club"] == "Officer"}
    assert set(page.locator("#why button").all_text_contents()) == officers


def test_predictions_sort_and_filter(page, club_run):
    listed = pd.read_csv(Layout(club_run.output).tables("club", "links").with_name("predictions.csv"))
    find(page, "m8")
    page.click("#everyone")
    heading = page.locator("#links th", has_text="Probability")
    for order, expected in (("ascending", min), ("descending", max)):
        heading.click()
        # The table sorts a moment after the click, and marks its heading when it has.
        page.wait_for_selector(f"#links th[aria-sort={order}]")
        first = float(column(page, "links", 3)[0].rstrip("%"))
        assert first == pytest.approx(100 * expected(listed["probability"]), abs=0.1)
    page.fill("#least", "50")
    assert f"of {(listed['probability'] >= 0.5).sum()} " in page.text_content("#links .dt-info")
    page.fill("#least", "0")
    page.fill("#links input", '"hi')
    naming = (listed[["source", "target"]] == 'say "hi"').any(axis=1).sum()
    page.wait_for_selector(f"#links .dt-info:has-text('of {naming} ')")


def test_the_keyboard_alone_leads_from_a_search_to_a_reason(page):
    page.fill("#search", "m3")
    for key in ("ArrowDown", "Tab", "Enter"):
        page.keyboard.press(key)
    assert page.evaluate("document.activeElement.textContent") == "m31"
    for _ in range(20):
        if page.evaluate("document.activeElement.textContent") == "show":
            break
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert "m31" in page.text_content("#why b")


def test_the_colours_follow_the_labels(page, club):
    page.select_option("#colouring", "Known label")
    actors = drawn(page, "actors")
    colours = dict(zip(actors["name"], actors["colour"], strict=True))
    assert colours["m4"] == colours["m5"] != colours["m33"] != colours["m8"] != colours["m4"]
    assert "Officer" in page.text_content("#legend")


def test_a_narrow_window_needs_no_sideways_scrolling(page):
    page.set_viewport_size({"width": 380, "height": 700})
    page.wait_for_function(
        "() => document.documentElement.scrollWidth <= document.documentElement.clientWidth"
    )
    assert "ids and ties" in page.text_content(".private")


def test_a_part_of_a_two_mode_network_says_so_and_keeps_the_modes_apart(
    browser, tmp_path, stored_run, study_tables, monkeypatch
):
    events = pd.DataFrame({"source": list("112233"), "target": list("121323")})
    links = pd.DataFrame(
        {"source": ["1", "1", "2"], "target": ["3", "2", "2"], "probability": [0.5, 0.1, 0.4]}
    )
    settings = stored_run(tmp_path, build_network(events, two_mode=True), {"links": study_tables(links)})
    monkeypatch.setattr(explorer, "MOST_PREDICTIONS", 2)
    page, trouble = opened(browser, settings)
    assert "only each actor's 1 likeliest" in page.text_content("#note")
    page.fill("#search", "3")
    page.get_by_text("3 (target)").click()
    assert (column(page, "links", 1), column(page, "links", 3), trouble) == (["1"], ["50%"], [])
