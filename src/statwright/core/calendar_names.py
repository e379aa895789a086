"""The names of months, weekdays and seasons, in lower case and as they are shortened."""

# English, German, French, Spanish, Italian, Portuguese and Dutch.
_MONTH_NAMES = (
    "january januar jänner janvier enero gennaio janeiro januari",
    "february februar février febrero febbraio fevereiro februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
)
_DAY_NAMES = (
    "monday montag lundi lunes lunedì segunda maandag",
    "tuesday dienstag mardi martes martedì terça dinsdag",
    "wednesday mittwoch mercredi miércoles mercoledì quarta woensdag",
    "thursday donnerstag jeudi jueves giovedì quinta donderdag thurs",
    "friday freitag vendredi viernes venerdì sexta vrijdag",
    "saturday samstag samedi sábado sabato zaterdag",
    "sunday sonntag dimanche domingo domenica zondag",
)
_SEASON_NAMES = ("spring", "summer", "autumn fall", "winter")


def _numbered(periods: tuple[str, ...]) -> dict[str, int]:
    return {
        name[:length]: number
        for number, names in enumerate(periods, 1)
        for name in names.split()
        for length in (3, 4, len(name))
        # It may be juin or juillet.
        if name[:length] != "jui"
    }


MONTHS, WEEKDAYS, SEASONS = map(_numbered, (_MONTH_NAMES, _DAY_NAMES, _SEASON_NAMES))
MONTH_LABELS, WEEKDAY_LABELS = (
    tuple(names.split()[0].capitalize() for names in periods)
    for periods in (_MONTH_NAMES, _DAY_NAMES)
)
