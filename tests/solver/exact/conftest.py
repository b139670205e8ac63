"""Fixtures for the exact searches."""

import pytest

from knuthstudy.solver.exact import agenda


@pytest.fixture
def stop_after(monkeypatch, tune_commands):
    """Makes any time limit run out after so many results, and cuts the commands' searches into small tasks."""
    accept, left = agenda.LedgerAgenda.accept, [0]

    def counted(self, task, finding):
        accept(self, task, finding)
        left[0] -= 1
        if left[0] == 0:
            self._time_limit = 0

    monkeypatch.setattr(agenda.LedgerAgenda, "accept", counted)
    tune_commands(least_allowance=20_000)
    return lambda results: left.__setitem__(0, results)
