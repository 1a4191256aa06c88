"""Messages fit a terminal, and stay one line anywhere else."""

import click
import pytest

from multialt.cli import console

SENTENCE = "Three per cent of the patients got needs-exam, and nobody was missed."


@pytest.fixture
def printed(monkeypatch, capsys):
    monkeypatch.setenv("COLUMNS", "40")
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    return lambda: click.unstyle("".join(capsys.readouterr())).splitlines()


@pytest.mark.parametrize("tell", [console.say, console.notify, console.warn, console.complain])
def test_a_terminal_gets_whole_words_within_its_width(tell, printed, monkeypatch):
    tell(SENTENCE)
    (piped,) = printed()
    monkeypatch.setenv("FORCE_COLOR", "1")
    tell(SENTENCE)
    lines = printed()
    assert max(map(len, lines)) <= 40
    assert " ".join(lines) == piped
    assert piped.endswith(SENTENCE)


def test_what_may_be_copied_is_not_broken(printed, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    path, yaml = "/a-long/path" * 5, f"  age: absent  # {SENTENCE}"
    console.complain(f"{path} does not fit:\n{yaml}")
    assert printed() == ["Error:", path, "does not fit:", yaml]
