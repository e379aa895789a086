from functools import partial

from helpers import FIXTURES

import statwright as sw
from agreement import Check

TITLE = "Missing values"
DATA = FIXTURES / "missing.csv"
overview = partial(sw.missing, DATA)
regress = partial(sw.regress, DATA, "y ~ x + z", errors="classical")
imputed = partial(regress, missing="impute", imputations=200)
# lavaan's optimiser stops at about six digits.
LAVAAN = 1e-5
# Imputations are random, so two programs agree only within their Monte Carlo error.
MONTE_CARLO = 0.08

CHECKS = [
    Check("EM means and covariances", overview),
    Check("Little's test", overview),
    Check("patterns of gaps", overview),
    Check("full-information maximum likelihood", partial(regress, missing="ml"), LAVAAN),
    Check("its sandwich errors", partial(regress, missing="ml", errors=None), LAVAAN),
    Check("imputation by norm", partial(imputed, imputer="normal"), MONTE_CARLO),
    Check("imputation by pmm", imputed, MONTE_CARLO),
    Check("joint-normal imputation", partial(imputed, imputer="joint"), MONTE_CARLO),
]
