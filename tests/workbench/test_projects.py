"""Projects as files, and the code that gives their numbers again."""

import json
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
from helpers import PENGUINS, codes, in_batches

import statwright as sw
from statwright.verbs.questions import fitting_analyses
from statwright.verbs.registry import VERBS
from statwright.workbench import library as homes
from statwright.workbench.desk import ProjectChanged
from statwright.workbench.library import Library
from statwright.workbench.project import DocumentEntry
from statwright.workbench.work import grid, script
from statwright.workbench.work.calls import VerbCall
from statwright.workbench.work.jobs import Jobs
from statwright.workbench.work.reach import Reach
from statwright.workbench.work.session import WorkSession

# A project of the first release with a workbench. Never regenerate it.
SAMPLE = Path(__file__).with_name("format-1.statwright")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(homes, "user_data_path", lambda *_, **__: tmp_path / "home")
    monkeypatch.chdir(tmp_path)
    shutil.copy(PENGUINS, tmp_path)
    shutil.copy(SAMPLE, "birds.statwright")


def test_the_script_and_each_analysiss_code_give_the_workbenchs_numbers(command, write):
    desk, session = Library().open("birds.statwright"), WorkSession()
    reach = Reach(desk.project, desk.allowed)
    calls = [VerbCall.of(entry, session, reach) for entry in desk.project.analyses[1:]]
    exec(script.script_of(session, reach).encode(), whole := {"print": lambda *_, **__: None})
    for call, scripted in zip(calls, whole["results"], strict=True):
        shown = call.run(session, reach).to_dict()
        exec(script.python_for(call, session, reach), alone := {"print": lambda _: None})
        recipe, _, lines = script.commands_for(call, session, reach).rpartition("\nEND\n")
        write(recipe.partition("\n")[2], "steps.toml")
        *before, last = (line.removeprefix("statwright ") for line in lines.splitlines())
        assert all(command(line).status == 0 for line in before)
        for again in scripted.to_dict(), alone["result"].to_dict(), command(f"{last} --json").json:
            assert (again["method"], again["values"]) == (shown["method"], shown["values"])
            assert again["tables"] == shown["tables"]

    birds = pl.read_csv(PENGUINS, null_values="NA").with_row_index()
    sex = pl.when(pl.col("index") == 0).then(pl.lit("female")).otherwise("sex").alias("sex")
    birds = birds.with_columns(sex).filter(pl.col("species") != "Chinstrap")
    male, female = (birds.filter(sex=one)["body_mass_g"].mean() for one in ("male", "female"))
    assert whole["results"][0].estimate == pytest.approx((male - female) / 1000)


def test_a_project_runs_on_next_months_file_and_leaves_a_strangers_cell_alone(command):
    pl.read_csv(PENGUINS)[::-1].drop("island").write_csv("next.csv")
    before = Path("birds.statwright").read_bytes()
    ran = command("run birds.statwright next.csv -o next.html --json --fail-on problem")
    document = json.loads(ran.out)
    methods = [part["method"] for part in document["tables"]["parts"]]
    assert (ran.status, methods[:3]) == (1, ["clean", "welch_t", "not_run"])
    assert {"absent_value", "not_run"} <= {finding["code"] for finding in document["findings"]}
    assert "1 analysis could not be run" in Path("next.html").read_text()
    assert Path("birds.statwright").read_bytes() == before


def test_run_refuses_another_folder_until_it_is_trusted(command, tmp_path):
    (tmp_path / "sent").mkdir()
    text = SAMPLE.read_text().replace("./penguins.csv", "../penguins.csv")
    (tmp_path / "sent" / "p.statwright").write_text(json.dumps(json.loads(text) | {"analyses": []}))
    refused = command("run sent/p.statwright")
    assert (refused.status, "--trust" in refused.err) == (2, True)
    assert "not_run" not in codes(sw.run("sent/p.statwright", trust=True))


def test_a_project_that_is_sent_with_its_data_finds_them_and_tells_if_they_differ(write):
    files = {"penguins.csv": {"place": "/another/machine/penguins.csv", "sha256": "0" * 64}}
    sent = json.loads(SAMPLE.read_text()) | {"files": files, "analyses": []}
    document = sw.run(write(json.dumps(sent), "sent.statwright"))
    assert "344 rows and 8 columns. The file has changed" in document.conclusion


def test_a_link_beside_a_project_is_not_taken_for_its_own_data(tmp_path):
    (tmp_path / "sent").mkdir()
    (tmp_path / "sent" / "penguins.csv").symlink_to(PENGUINS)
    assert not Library().open(shutil.copy(SAMPLE, tmp_path / "sent")).allowed


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("", "damaged"),
        ("[1]", "damaged"),
        ('{"type": "statwright project", "format": 2, "new": 1}', "Upgrade Statwright"),
        ('{"type": "statwright project", "format": 1, "analyses": [3]}', "damaged"),
    ],
)
def test_a_project_that_cannot_be_opened_is_named_and_left_as_it_is(write, content, said):
    path = write(content, "p.statwright")
    with pytest.raises(sw.StatwrightError, match=said):
        Library().open(str(path))
    assert path.read_text() == content


def test_two_workbenches_do_not_overwrite_each_other():
    first, second = (Library().open("birds.statwright") for _ in "ab")
    seen = second.revision
    first.save(replace(first.project, title="First"), first.revision)
    with pytest.raises(ProjectChanged):
        second.save(replace(second.project, title="Second"), seen)
    assert second.project.title == "First"


def test_save_as_moves_the_project_beside_its_data_and_replaces_no_other(tmp_path):
    library = Library()
    desk = library.open("penguins.csv")
    assert not desk.path.exists()
    desk.save(desk.project, "")
    own = desk.path
    with pytest.raises(sw.StatwrightError, match="exists already"):
        library.save_as(desk, tmp_path / "birds")
    library.save_as(desk, tmp_path / "mine")
    assert json.loads(desk.path.read_bytes())["files"]["penguins.csv"]["place"] == "./penguins.csv"
    assert (own.exists(), Library().open("penguins.csv").path) == (False, desk.path)


def test_no_password_is_stored(tmp_path):
    library = Library()
    desk = library.open("postgresql://ann:hunter2@db.invalid/shop?sslpassword=hunter2")
    desk.save(desk.project, "")
    library.remember(desk)
    stored = [path.read_text() for path in (tmp_path / "home").rglob("*") if path.is_file()]
    assert (len(stored), "hunter2" in "".join(stored)) == (2, False)


@pytest.mark.parametrize("is_read", [False, True])
def test_a_frame_opens_as_it_is_read_in_python(is_read, monkeypatch, capsys):
    monkeypatch.setattr(sys, "ps1", ">>> ", raising=False)
    sizes = pd.Categorical(["S", "L", "M"] * 3, ["S", "M", "L"], ordered=True)
    frame = pd.DataFrame(
        {"size": sizes, "zip": ["01", "02", "03"] * 3, "age": [-999, *range(30, 38)]}
    )
    table = sw.read(frame)
    with sw.open(table if is_read else frame, browser=False) as bench:
        assert bench.address in capsys.readouterr().out
        desk = bench.site.first
    shown = WorkSession().table(Reach(desk.project, desk.allowed)).table
    assert (shown.types, shown.column("size").levels) == (table.types, ("S", "M", "L"))
    assert shown.to_polars().rows() == table.to_polars().rows()


def test_a_role_goes_to_each_analysis_that_can_take_it(write):
    rows = "".join(
        f"{5 + i * 7 % 53},{1 + (i % 3 > 0)},{'ab'[i % 2]},{i * 5 % 17}\n" for i in range(60)
    )
    desk, session = Library().open(str(write(f"t,s,arm,age\n{rows}"))), WorkSession()
    roles = {"duration": "t", "status": "s", "event": "2"}
    reach = Reach(replace(desk.project, roles=roles), desk.allowed)

    def method(verb, **options):
        return (
            VerbCall.of(DocumentEntry("", verb, options), session, reach).run(session, reach).method
        )

    assert method("compare", columns=["t"], by=["arm"]) == "log_rank"
    assert method("regress", formula="t ~ arm") == "cox"
    assert method("compare", columns=["age"], by=["arm"]) == "welch_t"


@pytest.mark.parametrize(
    ("outcome", "others", "verb"),
    [
        ("body_mass_g", [], "describe"),
        ("body_mass_g", ["species", "sex"], "compare"),
        ("sex", ["island"], "compare"),
        ("body_mass_g", ["bill_depth_mm"], "correlate"),
        ("sex", ["bill_depth_mm"], "regress"),
        ("body_mass_g", ["bill_depth_mm", "sex"], "regress"),
    ],
)
def test_a_question_gets_the_analysis_that_fits(outcome, others, verb):
    best, *more = fitting_analyses(sw.penguins(), outcome, others)
    assert (best.verb, bool(best.reason)) == (verb, True)
    assert all(one.options.keys() <= VERBS[one.verb].options.keys() for one in (best, *more))


def test_a_reversal_offers_the_model_that_holds_its_column_fixed():
    desk, session = Library().open("penguins.csv"), WorkSession()
    reach = Reach(desk.project, desk.allowed)
    entry = DocumentEntry("", "regress", {"formula": "bill_depth_mm ~ bill_length_mm"})
    call = VerbCall.of(entry, session, reach)
    (reversal,) = (one for one in call.run(session, reach).findings if one.code == "simpson")
    step = call.next_step(reversal, session, reach)
    assert step.options == {"formula": "bill_depth_mm ~ bill_length_mm + species"}


def test_downloads_hold_the_prepared_rows_and_what_a_verb_writes(tmp_path):
    desk = Library().open("birds.statwright")
    project = replace(desk.project, analyses=desk.project.analyses[2:3])

    def written(job, **arguments):
        jobs = Jobs(WorkSession(), Reach(project, desk.allowed), tmp_path / job)
        return tmp_path / getattr(jobs, job)(**arguments) / Path(arguments["name"]).name

    rows = pl.read_csv(written("save_table", name="../rows.csv"))
    assert (len(rows), rows["sex"][0], rows["mass, kg"][0]) == (276, "female", 3.75)
    model = written("save_result", name="fit.model", option="save")
    assert sw.predict(model, rows).n == 274


def test_the_grid_is_the_same_in_parts():
    whole = sw.read({"x": [3, None, 1.5, 3, 20] * 4, "s": ["b10", "b9", None, "a", "B9"] * 4})

    def page(table):
        order = grid.row_order(table, "x", descending=True, search="b")
        return grid.page_of(table, order, 3, 3, ["x"])

    wanted = {"total": 12, "positions": [19, 0, 5], "rows": [["20"], ["3"], ["3"]]}
    assert page(whole) == page(in_batches(whole)) == wanted
