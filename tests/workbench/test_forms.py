"""Every verb's form is filled in and submitted, with the example that its help gives."""

import shlex
import shutil
from functools import wraps

import polars as pl
import pytest
from helpers import PENGUINS

import statwright as sw
from statwright.analysis.prepare.step import STEPS
from statwright.cli.main import main
from statwright.core.spelling import spelled_for
from statwright.verbs.registry import VERBS, Verb
from statwright.workbench.work.advice import FormSpelling
from statwright.workbench.work.forms import all_forms

# For the examples that are about other tables, or are slow.
ON_PENGUINS = {
    "report": {"target": "sex", "predict": False},
    "learn": {"target": "sex", "model": ["logistic"], "folds": 2},
    "test cochran": {"columns": ["is_heavy", "is_long", "is_deep"]},
    "test mantel-haenszel": {"columns": ["is_heavy"], "by": "sex", "within": "year"},
    "test wilcoxon": {"columns": ["bill_length_mm", "bill_depth_mm"]},
    "test friedman": {"columns": ["bill_length_mm", "bill_depth_mm", "flipper_length_mm"]},
    "trend": {"value": "body_mass_g", "time": "laid"},
    "forecast": {"value": "body_mass_g", "time": "laid"},
    "diff": {"new": "penguins.csv"},
    "rules": {"columns": ["species", "island"]},
    "predict": {"model": "mass.model"},
}

# The page's own controls are worked from within it, since a round trip for each key is slow.
FILL = """async ([verb, entries]) => {
    const press = (target, key, ctrlKey) =>
        target.dispatchEvent(new KeyboardEvent("keydown", { key, ctrlKey, bubbles: true }));
    const enter = async (control, value) => {
        if (control.type === "checkbox") control.checked = value;
        else if (control.options) [...control.options].find((o) => o.text === value).selected = 1;
        else control.value = value;
        control.dispatchEvent(new Event(control.role === "combobox" ? "input" : "change"));
        if (control.role === "combobox") press(control, "Enter");
        await null;
    };
    press(document.body, "k", true);
    const menu = document.querySelector("dialog");
    const closed = new Promise((done) => menu.addEventListener("close", done));
    await enter(menu.querySelector("input"), verb);
    for (const [name, label, value] of entries) {
        const field = document.querySelector(`[data-option=${name}]`);
        field.closest("details")?.setAttribute("open", "");
        const named = `:is(input, select, textarea)[aria-label="${label}"], [type=checkbox]`;
        await enter(field.querySelector(named), value);
    }
    await closed;
    return document.querySelector(".sidebar h2").textContent;
}"""
OUTCOME = """async () => {
    const card = document.querySelector(".entry:last-child");
    while (card.ariaBusy === "true") await new Promise((resume) => setTimeout(resume, 10));
    const { className, textContent } = card.querySelector(".conclusion, .refusal");
    card.hidden = true;
    return [className, textContent];
}"""


class Called(BaseException):
    pass


def example_options(verb, monkeypatch):
    """What the command passes to the verb, or None if the example's file does not exist."""

    @wraps(verb.function)
    def record(*arguments, **options):
        raise Called(arguments, options)

    with monkeypatch.context() as patch:
        patch.setattr(Verb, "function", staticmethod(record))
        try:
            main([*verb.name.split(), *shlex.split(verb.example)])
        except Called as called:
            arguments, options = called.args
        else:
            return None
    for at, (name, option) in enumerate(verb.options.items()):
        if option.parameter.kind is option.parameter.VAR_POSITIONAL:
            options[name] = arguments[at:]
        elif option.is_positional and at < len(arguments):
            options[name] = arguments[at]
    return options


def as_typed(value):
    if not isinstance(value, list | tuple):
        return "NA" if value is None else str(value)
    return ("; " if isinstance(value[0], list | tuple) else ", ").join(map(as_typed, value))


def entries_for(form, options):
    """What to type, choose or tick in each field, by its label."""
    for field in form["fields"]:
        value = options.get(field["name"])
        if isinstance(value, sw.Table) or value in (None, (), field["default"]):
            continue
        name, label = field["name"], field["label"]
        if field["keys"]:
            for key, own in value.items():
                yield name, label, key
                yield from ((name, f"{label} of {key}", as_typed(one)) for one in own)
        elif field["kind"] in ("column", "level", "choice", "text") and field["depth"]:
            several = value if isinstance(value, list | tuple) else [value]
            yield from ((name, label, as_typed(one)) for one in several)
        elif field["kind"] != "file":
            yield name, label, value if field["kind"] == "switch" else as_typed(value)


@pytest.fixture(scope="module")
def forms():
    with spelled_for(FormSpelling()):
        return all_forms()


def test_each_verb_is_submitted_once(visit, forms, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(PENGUINS, tmp_path)
    sw.regress(PENGUINS, "body_mass_g ~ flipper_length_mm", save="mass.model", challenge=False)
    pl.read_csv(PENGUINS, null_values="NA").with_columns(
        is_heavy=pl.col("body_mass_g") > 4000,
        is_long=pl.col("bill_length_mm") > 44,
        is_deep=pl.col("bill_depth_mm") > 17,
        laid=pl.date("year", pl.int_range(pl.len()) % 12 + 1, 1),
    ).write_csv("birds.csv")
    user = visit(tmp_path / "birds.csv")
    # The journeys draw charts. Here that would take most of the time.
    user.page.evaluate("window.enliven = () => {}")
    user.page.set_viewport_size({"width": 1024, "height": 500})
    user.sees("Each row is taken")
    assert [form["name"] for form in forms["verbs"]] == list(VERBS)
    for form in forms["verbs"]:
        options = ON_PENGUINS.get(form["name"]) or example_options(VERBS[form["name"]], monkeypatch)
        entries = [list(entry) for entry in entries_for(form, options or {})]
        assert user.page.evaluate(FILL, [form["name"], entries]) == form["label"]
        for field in (one for one in form["fields"] if one["kind"] == "file"):
            if file := (options or {}).get(field["name"]):
                user.page.locator(f"[data-option={field['name']}] button").click()
                user.browse_to(tmp_path / file)
                user.page.locator("dialog").wait_for(state="detached")
        kind, said = user.page.evaluate(OUTCOME)
        assert options is None or kind == "conclusion", (form["name"], said)
        assert "should not have" not in said
    assert [entry["verb"] for entry in user.saved()["analyses"]] == list(VERBS)


def test_forms_spell_no_flag_and_offer_every_step(forms):
    assert {form["name"] for form in forms["steps"]} == STEPS.keys()
    for form in (*forms["verbs"], *forms["steps"]):
        text = " ".join([form["about"], *(field["help"] for field in form["fields"])])
        assert "--" not in text
        assert "`" not in text
        assert len({field["label"] for field in form["fields"]}) == len(form["fields"])
