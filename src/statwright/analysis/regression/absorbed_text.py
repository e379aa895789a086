"""What a result says of its absorbed effects."""

import numpy as np

from statwright.core import words
from statwright.core.findings import Finding
from statwright.methods.addendum import Addendum
from statwright.models.fitting.fit import Fit


def absorbed_addendum(fit: Fit) -> Addendum:
    problem, absorption = fit.problem, fit.problem.rows.encoder.absorption
    if absorption is None:
        return Addendum()
    sizes = {n: int(np.count_nonzero(problem.seen.levels[n])) for n in problem.settings.absorb}
    listed = words.listing(f"{name} ({words.counted(n, 'level')})" for name, n in sizes.items())
    taken = "at most " * (not absorption.exact) + words.counted(absorption.rank, "degree")
    notes = [
        f"Absorbed: {listed}, for {taken} of freedom. Each level has its own intercept, so the "
        "coefficients rest on differences within levels. Predictions here are at the average one."
    ]
    if absorption.leverage is None:
        notes.append("With so many levels and rows, no row's influence was worked out.")
    findings = []
    if alone := absorption.n_alone:
        names = tuple(name for name in sizes if np.any(problem.seen.levels[name] == 1))
        message = (
            f"{'At least ' * (len(names) > 1)}{words.counted(alone, 'row')} "
            f"{words.agree(alone, 'is', 'are')} alone in a level of "
            f"{words.listing(names, last='or')}, and so {words.agree(alone, 'says', 'say')} "
            "nothing about the coefficients."
        )
        findings.append(Finding("singletons", "note", message, names, alone))
    table = [{"name": name, "n_levels": n} for name, n in sizes.items()]
    return Addendum(tables={"absorbed": table}, findings=findings, notes=notes)
