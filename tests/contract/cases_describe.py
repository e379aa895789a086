from functools import partial

import statwright as sw
from contract import Case

CASES = [
    Case("describe", partial(sw.describe, frequencies=True), unitless=("n_duplicate_rows",)),
    Case("describe by", partial(sw.describe, by="g", percentiles=[5, 33], rank_of=[10])),
]
