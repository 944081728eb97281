"""What is kept under the digest of a text."""

from contractlint.project import derived
from contractlint.project.checkout import Project


def opened(folder):
    return derived.Derived(Project(str(folder), use_cache=True))


def test_two_that_save_in_turn_keep_each_others_entries(tmp_path):
    first, second = opened(tmp_path), opened(tmp_path)
    assert (first.get("a"), second.get("b")) == (None, None)
    first.put("a", 1)
    second.put("b", 2)
    first.save()
    second.save()
    assert list(map(opened(tmp_path).get, "ab")) == [b"\x01", b"\x02"]


def test_the_entries_that_have_lain_unused_longest_make_room(tmp_path, monkeypatch):
    monkeypatch.setattr(derived, "_MAX_UNUSED_BYTES", 1500)
    for text in "abcd":
        kept = opened(tmp_path)
        kept.get("a")
        kept.put(text, text * 1000)
        kept.save()
    assert [text for text in "abcd" if opened(tmp_path).get(text)] == ["a", "c", "d"]
