"""Commands that test and estimate."""

from statwright.cli.catalog.command import Command

COMMANDS = (
    Command(
        "compare",
        "Compare an outcome between groups, by the analysis that fits.",
        "penguins.csv body_mass_g --by sex",
    ),
    Command("test", "Run a named test, on a table or on typed summaries and counts."),
    Command(
        "test t", "One mean, paired values, or two means.", "penguins.csv body_mass_g --by sex"
    ),
    Command(
        "test z", "One mean or two, with a known SD.", "--mean 103 --sigma 15 --n 100 --mu 100"
    ),
    Command(
        "test anova",
        "Several means, independent or repeated, and each pair of them.",
        "penguins.csv body_mass_g --by species",
    ),
    Command(
        "test equivalence",
        "Whether a mean or a difference lies within a margin.",
        "penguins.csv bill_depth_mm --by sex --margin 2",
    ),
    Command(
        "test proportion",
        "One share, or two with their difference and ratios.",
        "--successes 209,143 --n 304,253",
    ),
    Command(
        "test fit",
        "Chi-square test that counts follow stated shares.",
        "--counts 315,108,101,32 --proportions 9,3,3,1",
    ),
    Command(
        "test independence",
        "Chi-square test that two columns of labels are associated.",
        "penguins.csv species island",
    ),
    Command("test fisher", "Fisher's exact test, for small counts.", "--table '3,1;1,3'"),
    Command(
        "test mcnemar", "A share measured twice on the same subjects.", "--table '794,150;86,570'"
    ),
    Command(
        "test cochran",
        "A share measured several times on the same subjects.",
        "tasks.csv solved --by task --subject person",
    ),
    Command(
        "test mantel-haenszel",
        "Two columns of labels, with a third held fixed.",
        "admissions.csv Admit --by Gender --within Dept",
    ),
    Command(
        "test mann-whitney", "Ranks in two independent groups.", "penguins.csv body_mass_g --by sex"
    ),
    Command(
        "test wilcoxon", "Signed ranks of pairs, or of one sample.", "weights.csv before after"
    ),
    Command(
        "test kruskal",
        "Ranks in several independent groups.",
        "penguins.csv body_mass_g --by species",
    ),
    Command(
        "test friedman",
        "Ranks of several measurements on the same subjects.",
        "wines.csv score --by wine --subject judge",
    ),
    Command(
        "test shapiro",
        "Whether values are normally distributed.",
        "penguins.csv body_mass_g --by species",
    ),
    Command(
        "test levene", "Whether groups differ in spread.", "penguins.csv body_mass_g --by species"
    ),
    Command(
        "test permutation",
        "A difference or a correlation, by rearranging the data.",
        "penguins.csv body_mass_g --by sex",
    ),
    Command(
        "test bootstrap",
        "An interval by resampling.",
        "penguins.csv body_mass_g --statistic median",
    ),
    Command(
        "adjust", "Correct p-values for how many tests were run.", "0.01,0.04,NA,0.03 --method bh"
    ),
)
