"""The words and signs that people and programs write for a missing value."""

import re
from collections.abc import Sequence

from statwright.core.spelling import read_option
from statwright.readers.values.reading import ColumnRules, Habit

# Programs write these, and in a column of numbers or dates they can mean nothing else.
STANDARD = frozenset({"NA", "NaN", "nan", "NaT", "<NA>", "NULL", "null", "\\N"})
_AMONG_LABELS = STANDARD | {"N/A", "n/a", "N/a", "n.a.", "N.A.", "(null)", "(blank)", "#N/A"}
_SIGNS = re.compile(r"[-–—−.…*?_:/]+")
_SHEET_ERROR = re.compile(r"#(N/A|NV|DIV/0!|(VALUE|WERT|REF|BEZUG|NUM|ZAHL|NULL)!|NAME\?)")
_AMONG_VALUES = re.compile(
    r"[(\[<]?(n[./ ]?a\.?|nan|nat|null|missing|miss|unknown|unk|blank|empty|undefined|n/[dkr]"
    r"|no (data|answer|response|value)|not (available|applicable|recorded|reported|known|stated)"
    r"|refused|don['’]?t know|dk|tb[acd]|k\. ?a\.|0000-00-00( 00:00:00)?)[)\]>]?|[(\[]x[)\]]"
    # Statistical offices say why: Eurostat's ": c" is confidential, and so are [c] and (D).
    r"|(?-i::\s?[bcdefnpruz]{1,3}|\[[cuwz]\]|\([DS]\))",
    re.IGNORECASE,
)
# ISO 3166-1 alpha-2, with the codes for continents and blocs that are used beside it.
_PLACES = (
    "AD AE AF AG AI AL AM AO AQ AR AS AT AU AW AX AZ BA BB BD BE BF BG BH BI BJ BL BM BN BO BQ BR "
    "BS BT BV BW BY BZ CA CC CD CF CG CH CI CK CL CM CN CO CR CU CV CW CX CY CZ DE DJ DK DM DO DZ "
    "EC EE EG EH ER ES ET FI FJ FK FM FO FR GA GB GD GE GF GG GH GI GL GM GN GP GQ GR GS GT GU GW "
    "GY HK HM HN HR HT HU ID IE IL IM IN IO IQ IR IS IT JE JM JO JP KE KG KH KI KM KN KP KR KW KY "
    "KZ LA LB LC LI LK LR LS LT LU LV LY MA MC MD ME MF MG MH MK ML MM MN MO MP MQ MR MS MT MU MV "
    "MW MX MY MZ NC NE NF NG NI NL NO NP NR NU NZ OM PA PE PF PG PH PK PL PM PN PR PS PT PW PY QA "
    "RE RO RS RU RW SA SB SC SD SE SG SH SI SJ SK SL SM SN SO SR SS ST SV SX SY SZ TC TD TF TG TH "
    "TJ TK TL TM TN TO TR TT TV TW TZ UA UG UM US UY UZ VA VC VE VG VI VN VU WF WS YE YT ZA ZM ZW "
    "UK EL XK EU OC AN AP EMEA APAC APJ LATAM ROW OCE"
)
_PLACE_CODES = frozenset(_PLACES.split())
_PLACE_NAME = re.compile(r"country|nation|continent|region|iso|land|pays|pa[ií]s", re.IGNORECASE)
_BESIDE_NULL = {"alternative", "alt", "present", "wild", "wildtype", "wt", "full"}


def among_values(text: str) -> bool:
    """Whether this cell, in a column of numbers or dates, says that there is no value."""
    return text in STANDARD or any(p.fullmatch(text) for p in (_SIGNS, _SHEET_ERROR, _AMONG_VALUES))


def among_labels(labels: Sequence[str], name: str) -> list[str]:
    """Those of a column's distinct labels that mark a missing value and are not labels too."""
    found = [label for label in labels if label in _AMONG_LABELS or _SHEET_ERROR.fullmatch(label)]
    others = [label for label in labels if label and label not in found]
    signs = [label for label in others if not any(map(str.isalnum, label))]
    # A sign beside other signs is a scale (+ and -, or * to ***), and alone it is a tick.
    if len(signs) == 1 < len(others) and _SIGNS.fullmatch(signs[0]):
        found += signs
    if "NA" in found and _are_places(others, name):
        found.remove("NA")
    if "null" in found and _BESIDE_NULL.intersection(map(str.lower, others)):
        found.remove("null")
    return found


def _are_places(labels: Sequence[str], name: str) -> bool:
    """Whether NA would be Namibia or North America among these."""
    known = sum(label in _PLACE_CODES for label in labels)
    if _PLACE_NAME.search(name):
        return known > len(labels) / 2
    return known >= max(2, 0.9 * len(labels)) and "state" not in name.lower()


def habit(marker: str, count: int, rules: ColumnRules) -> Habit:
    remedy = f"{read_option('not_na', [marker])} keeps it."
    return Habit("missing_marker", f'"{marker}" as missing', remedy, rules.name, count)
