"""The exact strategies: a ledger of what is proved, and the agendas that fill it."""
