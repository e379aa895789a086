"""Every verb's form is filled in and submitted, with the example that its help gives."""

import shlex
import shutil
from functools import wraps

import polars as pl
import pytest
from helpers import PENGUINS
from playwright.sync_api import expect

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
    "rules": {"columns": ["species", "island"]},
    "predict": {"model": "mass.model"},
}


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


def fill(user, field, value, folder):
    box = user.page.locator(f"[data-option='{field['name']}']")
    if field["group"] and not box.is_visible():
        box.locator("xpath=../summary").click()
    several = value if isinstance(value, list | tuple) else [value]
    if field["keys"]:
        for key, own in value.items():
            user.pick(field["label"], key)
            user.pick(f"{field['label']} of {key}", *map(as_typed, own))
    elif field["kind"] == "switch":
        box.locator("input").set_checked(value)
    elif field["kind"] == "file":
        box.get_by_role("button").click()
        user.browse_to(folder / value)
    elif field["kind"] == "choice" and not field["depth"]:
        box.locator("select").select_option(label=str(value))
    elif field["kind"] in ("column", "level", "choice") or (
        field["kind"] == "text" and field["depth"]
    ):
        user.pick(field["label"], *map(as_typed, several))
    else:
        (control := box.locator("textarea, input:not([role])")).fill(as_typed(value))
        control.blur()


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
    user.sees("To check")
    assert [form["name"] for form in forms["verbs"]] == list(VERBS)
    for form in forms["verbs"]:
        options = ON_PENGUINS.get(form["name"]) or example_options(VERBS[form["name"]], monkeypatch)
        user.add(form["name"])
        expect(user.page.locator(".sidebar h2")).to_have_text(form["label"])
        for field in form["fields"]:
            if (value := (options or {}).get(field["name"])) not in (None, (), field["default"]):
                fill(user, field, value, tmp_path)
        last = user.page.locator(".entry:last-child[aria-busy=false]")
        said = last.locator(".conclusion, .refusal").inner_text()
        assert options is None or last.locator(".conclusion").count(), (form["name"], said)
        assert "should not have" not in said
        user.page.evaluate("document.querySelector('.entry:last-child .body').replaceChildren()")


def test_forms_spell_no_flag_and_offer_every_step(forms):
    assert {form["name"] for form in forms["steps"]} == STEPS.keys()
    for form in (*forms["verbs"], *forms["steps"]):
        text = " ".join([form["about"], *(field["help"] for field in form["fields"])])
        assert "--" not in text
        assert "`" not in text
        assert len({field["label"] for field in form["fields"]}) == len(form["fields"])
