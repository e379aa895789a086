"""Whole journeys, in a real browser against the real server."""

import json
import runpy
import shutil
import zipfile

import polars as pl
import psutil
import pytest
from helpers import PENGUINS
from playwright.sync_api import expect

CLINIC = PENGUINS.with_name("clinic.csv")
HOSTILE = "</script><img src=x onerror=window.ran=1>"
# R: t.test(body_mass_g ~ sex, penguins), and the same on the Gentoo alone.
ALL_BIRDS, GENTOO = "683", "805"


@pytest.fixture
def penguins(tmp_path):
    return shutil.copy(PENGUINS, tmp_path)


def test_from_a_messy_file_to_a_document_and_a_script_that_agrees(visit, tmp_path, capsys):
    path = shutil.copy(CLINIC, tmp_path)
    user = visit(path)
    user.click("Date order: month/day/year")
    expect(user.cell(1, 2)).to_have_text("2025-01-06")
    user.click("Remove repeated rows")
    user.sees("120 rows, 10 columns")
    user.click("Recode")
    expect(user.cell(13, 3)).to_have_text("Riverside")
    user.click("Show row 7")
    expect(user.cell(7, 7)).to_have_attribute(
        "id", user.page.get_by_role("grid").get_attribute("aria-activedescendant")
    )
    user.page.keyboard.press("Enter")
    user.page.get_by_label("New value").fill("72.4")
    user.page.keyboard.press("Enter")
    user.sees("Row 7: 724 → 72.4")
    user.ask("Weight (kg)", "Sex")
    user.sees("Weight (kg) is a number and Sex divides the rows into groups")

    rows = pl.read_csv(CLINIC, null_values="n/a").unique()
    kg = pl.col("Weight (kg)").replace(724, 72.4).mean()
    means = dict(rows.group_by(pl.col("Sex").str.to_lowercase()).agg(kg).iter_rows())
    user.concludes(f"{means['male'] - means['female']:.1f}")
    user.page.get_by_label("Title", exact=True).fill("Weight by sex")
    user.choose_from("More", "Add a note")
    user.page.keyboard.type("Weighed at enrolment.")

    script = runpy.run_path(str(user.download("Python script")))
    assert abs(script["results"][0].estimate) == pytest.approx(means["male"] - means["female"])
    with zipfile.ZipFile(user.download("Results for Word")) as word:
        text = word.read("word/document.xml").decode()
    assert all(
        part in text for part in ("Weight by sex", "Weighed at enrolment.", "Correct a cell")
    )
    assert [step["do"] for step in user.saved()["steps"]] == ["deduplicate", "recode", "correct"]
    assert CLINIC.read_bytes() == (tmp_path / "clinic.csv").read_bytes()
    assert "--" not in user.page.locator("body").inner_text()


def test_results_follow_the_data_and_never_pass_for_current_meanwhile(visit, penguins):
    user = visit(penguins)
    user.ask("body_mass_g", "sex")
    user.concludes(ALL_BIRDS)
    user.add("filter")
    user.pick("Column", "species")
    user.pick("Value", "Gentoo")
    user.sees("Removed 220 of 344 rows.")
    held = []
    user.page.route("**/api/job", lambda route: held.append(route))
    user.click("Add the step")
    expect(user.page.locator(".entry[aria-busy=true] .body[inert]")).to_contain_text(ALL_BIRDS)
    user.page.locator(".entry").get_by_role("button", name="Cancel").click()
    expect(user.page.locator(".entry")).not_to_contain_text(ALL_BIRDS)
    user.page.unroute("**/api/job")
    user.click("Run it")
    user.concludes(GENTOO)
    user.click("Undo")
    user.concludes(ALL_BIRDS)
    user.click("Redo")
    user.concludes(GENTOO)

    expect(user.page.locator(".chart svg").first).to_be_visible()
    user.click("Copy")
    user.sees("Copied")
    read = "async () => (await (await navigator.clipboard.read())[0].getType('text/html')).text()"
    copied = user.page.evaluate(read)
    assert all(part in copied for part in (GENTOO, "<table", 'src="data:image/png'))
    user.click("Show as code")
    user.sees("""sw.compare(table, "body_mass_g", by=["sex"])""")


def test_by_keyboard_alone_at_the_narrowest_width_in_the_dark(visit, penguins):
    user = visit(penguins)
    user.page.set_viewport_size({"width": 1024, "height": 700})
    user.page.emulate_media(color_scheme="dark")
    keys = user.page.keyboard
    user.sees("The audit found nothing")
    keys.press("Control+k")
    for text in ("linear regression", "body", "flip"):
        keys.type(text)
        keys.press("Enter")
        if text == "body":
            keys.press("Tab")
    user.concludes("49.7")  # R: lm(body_mass_g ~ flipper_length_mm, penguins)
    keys.press("Alt+1")
    user.page.get_by_role("grid").focus()
    for key in ("Control+End", "Control+Home", "ArrowRight", "ArrowRight", "ArrowUp", "Space"):
        keys.press(key)
    expect(user.cell(1, 3)).to_have_text("32.1")
    assert user.page.evaluate("document.documentElement.scrollWidth") == 1024
    expect(user.page.locator("body")).to_have_css("color", "rgb(228, 233, 240)")


def test_the_grid_reaches_any_row_and_searches_and_sorts_them_all(visit, tmp_path):
    frame = pl.select(at=pl.int_range(1, 400_001)).with_columns(half=pl.col("at") / 2)
    frame.write_parquet(tmp_path / "long.parquet")
    user = visit(tmp_path / "long.parquet")
    expect(user.cell(1, 1)).to_have_text("1")
    user.page.get_by_role("grid").evaluate("grid => { grid.scrollTop = grid.scrollHeight }")
    expect(user.cell(400_000, 2)).to_have_text("200000")
    user.page.get_by_label("Go to row").fill("123,457")
    user.page.keyboard.press("Enter")
    expect(user.cell(123_457, 2)).to_have_text("61728.5")
    user.page.get_by_label("Search the data").fill("39999")
    # Four end in those digits and ten begin with them, and four more halves hold them.
    user.sees("18 matches")
    user.click("Sort by at", "Sort by at")
    expect(user.cell(1, 1)).to_have_text("399999")


def test_a_column_is_changed_in_place(visit, write):
    rows = "".join(
        f"{'lo' if i % 2 else 'hi'},{i % 3 + 1},{i + 20 if i else 0}\n" for i in range(12)
    )
    user = visit(write(f"dose,site,age\n{rows}"))
    user.page.locator(".column", has_text="dose").click()
    user.click("Move lo up")
    expect(user.page.locator(".levels li").first).to_contain_text("lo")
    user.page.locator(".column", has_text="site").click()
    user.page.get_by_label("Type", exact=True).select_option("category")
    user.page.locator(".column", has_text="age").click()
    user.pick("Values that mean missing", "0")
    expect(user.cell(1, 3)).to_have_attribute("aria-label", "missing")
    assert user.saved()["reading"] == {
        "order": {"dose": ["lo", "hi"]},
        "types": {"site": "category"},
        "na": ["age=0"],
    }


def test_a_refusal_offers_the_analysis_that_it_advises(visit, penguins):
    user = visit(penguins)
    user.add("t-test")
    user.pick("Columns", "body_mass_g")
    user.pick("Group by", "species")
    user.click("ANOVA test")
    user.concludes("1,375")  # R: diff(tapply(body_mass_g, species, mean)[c("Adelie", "Gentoo")])
    assert [entry["verb"] for entry in user.saved()["analyses"]] == ["test anova"]


def test_a_doubt_about_a_status_is_a_question_with_buttons(visit, write):
    rows = "".join(f"{5 + i * 7 % 53},{1 + (i % 3 > 0)},{'ab'[i % 2]}\n" for i in range(60))
    user = visit(write(f"time,status,arm\n{rows}"))
    user.click("Yes, and status = 2 is the event")
    user.sees("time may be cut short, as status tells.")
    user.ask("time", "arm")
    expect(user.page.locator(".entry")).to_contain_text("og-rank")


def test_a_dropped_file_with_hostile_text_shows_it_as_text(visit):
    user = visit()
    content = f"{HOSTILE},__proto__\n" + "".join(f"{HOSTILE}{i % 2},{i}\n" for i in range(9))
    user.sees("Drop a file here")
    drop = """text => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], "../<b>.csv"));
        dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }"""
    user.page.evaluate(drop, content)
    expect(user.cell(1, 1)).to_have_text(f"{HOSTILE}0")
    user.ask("__proto__", HOSTILE)
    user.concludes(HOSTILE[:30])
    expect(user.page.locator(".chart svg").first).to_contain_text("</script>")
    assert user.page.evaluate("[window.ran, document.images.length]") == [None, 0]


def test_two_tabs_do_not_overwrite_each_other(visit, penguins):
    first = visit(penguins)
    second = visit(desk=first.desk)
    second.sees("344 rows")
    second.page.route("**/api/pulse", lambda route: None)
    first.page.get_by_label("Project title").fill("First")
    first.saved()
    second.page.get_by_label("Project title").fill("Second")
    second.sees("This project was changed in another tab.")
    assert first.saved()["title"] == "First"
    second.page.unroute("**/api/pulse")
    second.click("Keep mine as a copy")
    expect(second.page.get_by_label("Project title")).to_have_value("Second (copy)")


def test_data_that_change_or_move_are_noticed(visit, write, tmp_path):
    path = write("x\n1\n2\n6\n")
    user = visit(path)
    user.ask("x")
    expect(user.page.locator(".entry .conclusion")).to_be_visible()
    # A promise counts as true at once, so the wait must be on a plain value.
    store = user.page.evaluate_handle("import('./store.js')")
    user.page.wait_for_function("store => store.state.project.files['t.csv'].sha256", arg=store)
    path.write_text("x\n1\n2\n6\n31\n")
    user.sees("t.csv has changed since")
    user.sees("4 rows")
    path.rename(tmp_path / "moved.csv")
    user.click("Find it…")
    user.browse_to(tmp_path / "moved.csv")
    expect(user.cell(4, 1)).to_have_text("31")
    user.click("Back to the project")
    user.click("Use another file…")
    user.browse_to(write("x\n70\n80\n", "next.csv"))
    user.concludes("75")


def test_an_opened_project_asks_before_it_reaches_another_folder(visit, write, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    other = write("key,secret\na,41\nb,42\n", "elsewhere/other.csv")
    write("key,x\na,1\nb,2\n")
    project = {
        "type": "statwright project",
        "format": 1,
        "data": "t.csv",
        "files": {"t.csv": {"place": "./t.csv"}, "other": {"place": str(other)}},
        "steps": [{"do": "join", "file": "other", "on": ["key"]}],
    }
    user = visit(write(json.dumps(project), "sent.statwright"))
    user.sees(f"This project would reach {other}")
    user.sees("2 rows, 2 columns")
    user.click("Allow it")
    expect(user.cell(2, 3)).to_have_text("42")


def test_a_crash_or_a_bad_file_gives_a_message_and_loses_nothing(visit, bench, penguins, write):
    user = visit(penguins)
    user.ask("body_mass_g", "sex")
    user.concludes(ALL_BIRDS)
    user.page.keyboard.press("Escape")
    user.click("Use another file…")
    user.browse_to(write(b"PK\x03\x04 cut short", "bad.xlsx"))
    user.sees("The file could not be read")
    worker = psutil.Process(bench.worker.pid)
    user.click("Undo the last change")
    user.sees("The audit found nothing")
    worker.suspend()
    user.add("dist normal")
    user.sees("Working")
    user.page.wait_for_timeout(200)
    worker.kill()
    user.sees("The calculation ended without an answer")
    user.click("Try again")
    user.concludes("normal")
    assert [entry["verb"] for entry in user.saved()["analyses"]] == ["", "dist normal"]
