import statwright as sw

CASES = {
    "trend": lambda t, _: sw.trend(t, "spend", time="day", every="month", by="region"),
    "trend of a rate": lambda t, _: sw.trend(t, "bought", time="day:quarter", by="region"),
    "forecast": lambda t, _: sw.forecast(t, "spend", time="day", every="quarter", by="region"),
}
ON_SPARK = ["trend"]
