import pytest

from contractlint.project import disk


@pytest.fixture(params=["trusted", "too recent"])
def stamps(request, monkeypatch):
    """Times are trusted only once they are old enough, and a test cannot wait for that."""
    monkeypatch.setattr(disk, "_CLOCK_TICK", -(10**12) if request.param == "trusted" else 10**12)
