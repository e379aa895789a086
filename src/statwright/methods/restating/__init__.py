"""One column that only says again what another does: a copy, a leak or a redundant pair."""
