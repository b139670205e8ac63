"""Fixtures for the scheduler's tests."""

import pytest


class Listed:
    """An agenda of some tasks, which keeps their results."""

    is_done = False

    def __init__(self, *tasks):
        self.waiting, self.results = list(tasks), []

    def next_task(self):
        return self.waiting.pop(0) if self.waiting else None

    def accept(self, task, result):
        self.results.append(result)


@pytest.fixture
def listed():
    return Listed
