"""Commands that work with probability."""

from statwright.cli.catalog.command import Command

COMMANDS = (
    Command("dist", "Find probabilities, quantiles and moments, or fit a distribution."),
    Command(
        "dist normal", "The normal distribution, and z-scores.", "--mean 100 --sd 15 --above 130"
    ),
    Command("dist t", "Student's t distribution.", "--df 18 --middle 0.95"),
    Command("dist chi2", "The chi-square distribution.", "--df 2 --above 15.29"),
    Command("dist f", "The F distribution.", "--df1 3 --df2 20 --top 0.05"),
    Command("dist bernoulli", "One trial that succeeds or fails.", "--p 0.3"),
    Command("dist binomial", "Successes in n trials.", "--n 10 --p 0.5 --at-least 7"),
    Command("dist poisson", "Counts of events at a steady rate.", "--mean 3 --at-most 2"),
    Command("dist beta", "A distribution for a proportion.", "--alpha 2 --beta 5 --below 0.5"),
    Command("dist exponential", "Waiting times.", "--mean 10 --above 15"),
    Command("dist uniform", "Any value in a range, evenly.", "--low 0 --high 20 --between 5,8"),
    Command("dist power-law", "Sizes with a heavy tail.", "--exponent 2.5 --above 10"),
    Command(
        "dist discrete",
        "Values and chances that you list, and their sums.",
        "--values 1,2,3,4,5,6 --sum-of 2 --at 7",
    ),
    Command(
        "dist multivariate-normal",
        "Several jointly normal variables.",
        '--mean 0,0 --covariance "4,1;1,9" --below 1,2',
    ),
    Command(
        "dist fit",
        "Fit a distribution to a column.",
        "penguins.csv body_mass_g --family normal -o fit.png",
    ),
    Command("bayes", "Update probabilities with evidence."),
    Command(
        "bayes update",
        "Apply Bayes' rule to competing hypotheses.",
        "--prior 0.01,0.99 --likelihood 0.9,0.05 --names ill,well",
    ),
    Command(
        "bayes proportion",
        "Estimate a proportion, or compare several as in an A/B test.",
        "--successes 8 --n 10 --prior-mean 0.5 --prior-sd 0.1",
    ),
    Command("power", "Plan a study: its power, sample size or detectable effect."),
    Command("power t", "For one mean, two means or pairs.", "--effect 0.5 --power 0.8"),
    Command("power z", "For means with a known SD.", "--difference 3 --sd 12 --n 100"),
    Command("power proportion", "For one or two proportions.", "--p1 0.6 --p2 0.5"),
    Command("power anova", "For the means of several groups.", "--means 10,12,15 --sd 6"),
    Command("power chi2", "For a chi-square test.", "--effect 0.3 --df 2"),
    Command("power correlation", "For a correlation.", "--effect 0.3 --n 50"),
    Command("simulate", "Draw at random, with a seed."),
    Command(
        "simulate draws",
        "Draw from a distribution, a CDF or a column.",
        "normal --mean 100 --sd 15 --n 20",
    ),
    Command(
        "simulate estimate",
        "Estimate a probability or a mean by Monte Carlo.",
        'uniform --of "x*x + y*y < 1"',
    ),
    Command(
        "simulate sampling",
        "Show a statistic's sampling distribution.",
        "penguins.csv body_mass_g --n 25",
    ),
    Command("simulate large-numbers", "Watch a running mean settle.", "--values 1,2,3,4,5,6"),
    Command(
        "simulate coverage", "Count how often intervals contain the truth.", "exponential --n 10"
    ),
)
