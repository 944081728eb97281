"""What is packed comes back equal, shared where it was shared, and with its functions left behind."""

from msgspec import msgpack

from contractlint.project.checkout import Project
from contractlint.project.packing import Packer, Unpacker, Vocabulary
from contractlint.shapes import model, verdicts
from contractlint.shapes.model import Coerced, Const, Field, Object
from tests.support import write_files

VOCABULARY = Vocabulary([model, verdicts])


class Special(Const, eq=False):
    secret: object = None


def test_a_graph_of_shapes_survives_the_cache(tmp_path):
    sender, receiver = (Project(str(write_files(tmp_path, {"a.ts": "one two"}))) for _ in range(2))
    span = sender.source("a.ts").span(4, 7)
    value = Special(span, {"list": ["row", 1.5, None]}, secret=object())
    fields = {"a": Field("a", span, value, aliases=("b",)), "c": Field("c", span, Coerced(span, value, bool))}
    packer = Packer(VOCABULARY, sender, lambda given: given)
    packed = packer.pack([Object(span, fields), verdicts.Marker.ABSENT, {"x"}])
    packed, rows = msgpack.decode(msgpack.encode((packed, packer.take_rows())))

    unpacker = Unpacker(VOCABULARY, receiver.source, lambda number: ("stand-in", packer.objects[number]))
    unpacker.add_rows(rows)
    record, *others = unpacker.unpack(packed)
    plain, coerced = record.fields["a"], record.fields["c"].shape
    assert others == [verdicts.Marker.ABSENT, {"x"}]
    assert record.span == receiver.source("a.ts").span(4, 7)
    assert (type(plain.shape), plain.shape.value, plain.aliases) == (Const, value.value, ("b",))
    assert coerced.base is plain.shape
    assert coerced.also_reads == ("stand-in", bool)
