"""Every verb, for Python and for each front end. It imports none, so ``--help`` answers at once."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any

from statwright.core.frozen import frozen
from statwright.core.options import Option, options_of


@frozen
class Verb:
    """``name`` leads to the function: "test mann-whitney" is ``mann_whitney`` in ``verbs.test``.

    ``output`` names the file that the command writes when the user names none; ``{}`` is the
    input's stem. A name with no ``example`` is a family of verbs. One that reads ``in_place``
    may leave columns in their file until it needs them, and one that ``narrows`` opens a long
    file itself, to read only some of them.
    """

    name: str
    summary: str
    example: str = ""
    output: str = ""
    in_place: bool = False
    narrows: bool = False

    @property
    def function(self) -> Callable[..., Any]:
        path = self.name.replace("-", "_").split()
        return getattr(import_module(f"statwright.verbs.{path[0]}"), path[-1])

    @property
    def description(self) -> str:
        """The question that it answers, its assumptions and its R call, in paragraphs."""
        about = (
            (self.function.__doc__ or "")
            .partition("\n\nParameters\n")[0]
            .partition("\n\nExamples\n")[0]
        )
        return "\n\n".join(" ".join(part.split()) for part in about.split("\n\n"))

    @property
    def options(self) -> Mapping[str, Option]:
        return options_of(self.function)


STAGES = {
    "Everything at once": (
        Verb(
            "report",
            "Write a one-file HTML report on a table, or on one target column.",
            "penguins.csv --target body_mass_g -o penguins.html",
            output="{}-report.html",
        ),
        Verb(
            "demo",
            "Write a target report on the bundled Palmer penguins.",
            "--static",
            output="penguins-report.html",
        ),
    ),
    "Look": (
        Verb("head", "Show the first rows, and how the file was read.", "penguins.csv -n 5"),
        Verb(
            "describe",
            "Summarise each column, overall or by group.",
            "penguins.csv body_mass_g --by species",
        ),
        Verb(
            "crosstab",
            "Count the combinations of two columns.",
            "penguins.csv species island --within sex",
        ),
        Verb(
            "pivot",
            "Total or average a column by groups and periods.",
            "penguins.csv body_mass_g --rows species --columns sex --statistic mean",
            narrows=True,
        ),
        Verb(
            "correlate",
            "Measure how number columns move together.",
            "penguins.csv flipper_length_mm body_mass_g --method spearman",
        ),
        Verb(
            "plot",
            "Draw a chart as SVG, PNG, PDF or HTML.",
            "penguins.csv body_mass_g --kind box --by species -o mass.png",
            output="{}-plot.html",
        ),
    ),
    "Check": (
        Verb(
            "audit",
            "Find what is wrong with a table, and run your own checks.",
            "penguins.csv --range body_mass_g=2500,6500 --fail-on problem",
        ),
        Verb(
            "outliers",
            "List the values or rows that lie far from the rest.",
            "penguins.csv --method mixture -o outliers.html",
        ),
        Verb(
            "diff",
            "Find what changed from one table to another.",
            "penguins.csv penguins.csv --fail-on caution",
        ),
        Verb("missing", "Show the gaps, and how the rows that have them differ.", "penguins.csv"),
    ),
    "Prepare": (
        Verb(
            "clean",
            "Write the table as read, or prepare it with a recipe.",
            "penguins.csv --draft fixes.toml -o clean.csv",
        ),
        Verb(
            "sample",
            "Draw a sample, balance classes, split for testing, or assign arms.",
            "penguins.csv --strata species --per-stratum 10 -o sample.csv",
        ),
    ),
    "Infer": (
        Verb(
            "compare",
            "Compare an outcome between groups, by the analysis that fits.",
            "penguins.csv body_mass_g --by sex",
        ),
        Verb("test", "Run a named test, on a table or on typed summaries and counts."),
        Verb(
            "test t", "One mean, paired values, or two means.", "penguins.csv body_mass_g --by sex"
        ),
        Verb(
            "test z", "One mean or two, with a known SD.", "--mean 103 --sigma 15 --n 100 --mu 100"
        ),
        Verb(
            "test anova",
            "Several means, independent or repeated, and each pair of them.",
            "penguins.csv body_mass_g --by species",
        ),
        Verb(
            "test equivalence",
            "Whether a mean or a difference lies within a margin.",
            "penguins.csv bill_depth_mm --by sex --margin 2",
        ),
        Verb(
            "test proportion",
            "One share, or two with their difference and ratios.",
            "--successes 209,143 --n 304,253",
        ),
        Verb(
            "test fit",
            "Chi-square test that counts follow stated shares.",
            "--counts 315,108,101,32 --proportions 9,3,3,1",
        ),
        Verb(
            "test independence",
            "Chi-square test that two columns of labels are associated.",
            "penguins.csv species island",
        ),
        Verb("test fisher", "Fisher's exact test, for small counts.", "--table '3,1;1,3'"),
        Verb(
            "test mcnemar",
            "A share measured twice on the same subjects.",
            "--table '794,150;86,570'",
        ),
        Verb(
            "test cochran",
            "A share measured several times on the same subjects.",
            "tasks.csv solved --by task --subject person",
        ),
        Verb(
            "test mantel-haenszel",
            "Two columns of labels, with a third held fixed.",
            "admissions.csv Admit --by Gender --within Dept",
        ),
        Verb(
            "test mann-whitney",
            "Ranks in two independent groups.",
            "penguins.csv body_mass_g --by sex",
        ),
        Verb(
            "test wilcoxon", "Signed ranks of pairs, or of one sample.", "weights.csv before after"
        ),
        Verb(
            "test kruskal",
            "Ranks in several independent groups.",
            "penguins.csv body_mass_g --by species",
        ),
        Verb(
            "test friedman",
            "Ranks of several measurements on the same subjects.",
            "wines.csv score --by wine --subject judge",
        ),
        Verb(
            "test shapiro",
            "Whether values are normally distributed.",
            "penguins.csv body_mass_g --by species",
        ),
        Verb(
            "test levene",
            "Whether groups differ in spread.",
            "penguins.csv body_mass_g --by species",
        ),
        Verb(
            "test permutation",
            "A difference or a correlation, by rearranging the data.",
            "penguins.csv body_mass_g --by sex",
        ),
        Verb(
            "test bootstrap",
            "An interval by resampling.",
            "penguins.csv body_mass_g --statistic median",
        ),
        Verb(
            "adjust",
            "Correct p-values for how many tests were run.",
            "0.01,0.04,NA,0.03 --method bh",
        ),
    ),
    "Probability": (
        Verb("dist", "Find probabilities, quantiles and moments, or fit a distribution."),
        Verb(
            "dist normal",
            "The normal distribution, and z-scores.",
            "--mean 100 --sd 15 --above 130",
        ),
        Verb("dist t", "Student's t distribution.", "--df 18 --middle 0.95"),
        Verb("dist chi2", "The chi-square distribution.", "--df 2 --above 15.29"),
        Verb("dist f", "The F distribution.", "--df1 3 --df2 20 --top 0.05"),
        Verb("dist bernoulli", "One trial that succeeds or fails.", "--p 0.3"),
        Verb("dist binomial", "Successes in n trials.", "--n 10 --p 0.5 --at-least 7"),
        Verb("dist poisson", "Counts of events at a steady rate.", "--mean 3 --at-most 2"),
        Verb("dist beta", "A distribution for a proportion.", "--alpha 2 --beta 5 --below 0.5"),
        Verb("dist exponential", "Waiting times.", "--mean 10 --above 15"),
        Verb("dist uniform", "Any value in a range, evenly.", "--low 0 --high 20 --between 5,8"),
        Verb("dist power-law", "Sizes with a heavy tail.", "--exponent 2.5 --above 10"),
        Verb(
            "dist discrete",
            "Values and chances that you list, and their sums.",
            "--values 1,2,3,4,5,6 --sum-of 2 --at 7",
        ),
        Verb(
            "dist joint",
            "A table of two discrete variables: margins and covariance.",
            '--x 0,1 --y 0,1,2 --chances "0.2,0.1,0.1;0.1,0.2,0.3"',
        ),
        Verb(
            "dist multivariate-normal",
            "Several jointly normal variables.",
            '--mean 0,0 --covariance "4,1;1,9" --below 1,2',
        ),
        Verb(
            "dist fit",
            "Fit a distribution to a column.",
            "penguins.csv body_mass_g --family normal -o fit.png",
        ),
        Verb("bayes", "Update probabilities with evidence."),
        Verb(
            "bayes update",
            "Apply Bayes' rule to competing hypotheses.",
            "--prior 0.01,0.99 --likelihood 0.9,0.05 --names ill,well",
        ),
        Verb(
            "bayes proportion",
            "Estimate a proportion, or compare several as in an A/B test.",
            "--successes 8 --n 10 --prior-mean 0.5 --prior-sd 0.1",
        ),
        Verb("power", "Plan a study: its power, sample size or detectable effect."),
        Verb("power t", "For one mean, two means or pairs.", "--effect 0.5 --power 0.8"),
        Verb("power z", "For means with a known SD.", "--difference 3 --sd 12 --n 100"),
        Verb("power proportion", "For one or two proportions.", "--p1 0.6 --p2 0.5"),
        Verb("power anova", "For the means of several groups.", "--means 10,12,15 --sd 6"),
        Verb("power chi2", "For a chi-square test.", "--effect 0.3 --df 2"),
        Verb("power correlation", "For a correlation.", "--effect 0.3 --n 50"),
        Verb("power survival", "For a log-rank test: the events needed.", "--hazard-ratio 0.7"),
        Verb("simulate", "Draw at random, with a seed."),
        Verb(
            "simulate draws",
            "Draw from a distribution, a CDF or a column.",
            "normal --mean 100 --sd 15 --n 20",
        ),
        Verb(
            "simulate estimate",
            "Estimate a probability or a mean by Monte Carlo.",
            'uniform --of "x*x + y*y < 1"',
        ),
        Verb(
            "simulate sampling",
            "Show a statistic's sampling distribution.",
            "penguins.csv body_mass_g --n 25",
        ),
        Verb("simulate large-numbers", "Watch a running mean settle.", "--values 1,2,3,4,5,6"),
        Verb(
            "simulate coverage",
            "Count how often intervals contain the truth.",
            "exponential --n 10",
        ),
    ),
    "Model": (
        Verb(
            "regress",
            "Fit a linear, logistic, count, multinomial, ordinal or Cox model.",
            'penguins.csv "body_mass_g ~ flipper_length_mm + sex" --save mass.model',
            in_place=True,
        ),
        Verb(
            "predict",
            "Apply a saved model or a typed equation to new rows.",
            "mass.model penguins.csv -o predicted.csv",
        ),
        Verb(
            "learn",
            "Predict a class or a number, with honest scores.",
            "penguins.csv --target sex --model logistic,tree --save sex.model",
        ),
        Verb(
            "evaluate",
            "Score predictions, from columns or four counts.",
            "penguins.csv sex --score body_mass_g --event male",
        ),
        Verb(
            "reduce",
            "Find principal components or common factors.",
            "penguins.csv bill_length_mm bill_depth_mm body_mass_g -o scores.csv",
        ),
        Verb(
            "scale",
            "Score a questionnaire's scale, and measure its reliability.",
            "penguins.csv bill_length_mm flipper_length_mm bill_depth_mm --reverse bill_depth_mm",
        ),
        Verb(
            "cluster",
            "Divide the rows into groups, and profile each.",
            "penguins.csv bill_length_mm flipper_length_mm -k 3 -o groups.csv",
        ),
    ),
    "Over time": (
        Verb(
            "trend",
            "Follow a measure over time, and say which segments made its latest change.",
            "sales.csv amount --time date --every month --by region",
            narrows=True,
        ),
        Verb(
            "forecast",
            "Forecast a measure with limits, and backtest that against a naive forecast.",
            "sales.csv amount --time date --ahead 6 -o forecast.csv",
            narrows=True,
        ),
    ),
    "Mine": (
        Verb(
            "rules",
            "Find the items that go together in baskets, beyond chance.",
            "orders.csv --basket order --item product -o rules.html",
        ),
    ),
}
VERBS = {verb.name: verb for stage in STAGES.values() for verb in stage if verb.example}
