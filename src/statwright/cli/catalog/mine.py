"""Commands that mine baskets."""

from statwright.cli.catalog.command import Command

COMMANDS = (
    Command(
        "rules",
        "Find the items that go together in baskets, beyond chance.",
        "orders.csv --basket order --item product -o rules.html",
    ),
)
