"""What the user asked of a model, apart from its formula."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, get_args

from statwright.core.errors import StatwrightError, require_choice, require_level

Family = Literal["linear", "logistic", "poisson", "multinomial", "ordinal"]
Errors = Literal["hc3", "classical", "clustered"]
FAMILIES: tuple[Family, ...] = get_args(Family)


@dataclass(frozen=True)
class ModelSettings:
    """``statwright.regress`` documents each of these."""

    family: Family | None = None
    event: str | None = None
    reference: Mapping[str, str] = field(default_factory=dict)
    errors: Errors | None = None
    cluster: str | None = None
    weights: str | None = None
    exposure: str | None = None
    ar1: bool = False
    time: str | None = None
    level: float = 0.95

    def __post_init__(self) -> None:
        require_level(self.level)
        if self.family is not None:
            require_choice(self.family, FAMILIES, "--family")
        if self.errors is not None:
            require_choice(self.errors, get_args(Errors), "--errors")
        if self.errors == "clustered" and self.cluster is None:
            raise StatwrightError("--errors clustered needs --cluster COLUMN.")
        if self.cluster is not None and self.errors not in (None, "clustered"):
            raise StatwrightError(f"--cluster gives clustered errors, not {self.errors} ones.")
        if self.time is not None and not self.ar1:
            raise StatwrightError("--time orders the rows for --ar1, so it needs --ar1.")
        if self.ar1 and (self.weights or self.cluster or self.errors == "hc3"):
            raise StatwrightError(
                "--ar1 models the errors itself, so it takes no --weights, --cluster or HC3 errors."
            )

    @property
    def columns(self) -> list[str]:
        """The columns that options name."""
        named = (self.cluster, self.weights, self.exposure, self.time)
        return [name for name in named if name is not None]

    def errors_for(self, family: Family) -> Errors:
        if self.cluster is not None:
            return "clustered"
        robust = family in ("linear", "poisson") and not self.ar1
        return self.errors or ("hc3" if robust else "classical")

    def require_fit_for(self, family: Family, outcome: str) -> None:
        """Refuse an option that this family would have to ignore."""
        homes = {
            "--weights": (self.weights, ("linear",), " For counts of cases, use --counts-in."),
            "--ar1": (self.ar1, ("linear",), ""),
            "--event": (self.event, ("logistic",), ""),
            "--exposure": (self.exposure, ("poisson",), ""),
            "--errors hc3": (self.errors == "hc3", ("linear", "logistic", "poisson"), ""),
        }
        for option, (given, families, hint) in homes.items():
            if given and family not in families:
                raise StatwrightError(
                    f"{option} is for a {' or '.join(families)} model, and this model of "
                    f"{outcome} is {family}.{hint}"
                )
