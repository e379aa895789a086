"""The expected cells are those that were put in, and the JSON reader's for the same records."""

import gzip
import io
import json
from datetime import datetime

import pytest
from helpers import codes

import statwright as sw

pytest.importorskip("google.protobuf", reason="the protobuf extra is not installed")
from google.protobuf import (
    descriptor_pb2,
    json_format,
    proto,
    text_format,
)

from statwright.readers.formats.proto_schema import message_in

SCHEMA = """file { name: "visit.proto" package: "clinic" syntax: "proto3"
  dependency: ["google/protobuf/timestamp.proto", "google/protobuf/duration.proto",
               "google/protobuf/wrappers.proto", "google/protobuf/struct.proto"]
  enum_type { name: "Pain" value [{name: "NONE" number: 0}, {name: "SLIGHT" number: 7},
                                  {name: "BAD" number: 2}, {name: "AWFUL" number: 3}] }
  message_type { name: "Home"
    field [{name: "city" number: 1 type: TYPE_STRING}, {name: "floor" number: 2 type: TYPE_SINT32},
           {name: "noise" number: 3 type_name: ".clinic.Pain"}] }
  message_type { name: "Visit"
    oneof_decl { name: "_age" }
    nested_type { name: "LabsEntry" options { map_entry: true }
      field [{name: "key" number: 1 type: TYPE_STRING},
             {name: "value" number: 2 type: TYPE_DOUBLE}] }
    field [{name: "age" number: 1 type: TYPE_INT32 oneof_index: 0 proto3_optional: true},
           {name: "home" number: 2 type_name: ".clinic.Home"},
           {name: "falls" number: 3 type: TYPE_INT64},
           {name: "pain" number: 4 type_name: ".clinic.Pain"},
           {name: "seen" number: 5 type_name: ".google.protobuf.Timestamp"},
           {name: "wait" number: 6 type_name: ".google.protobuf.Duration"},
           {name: "dose" number: 7 type_name: ".google.protobuf.FloatValue"},
           {name: "tags" number: 8 type: TYPE_STRING label: LABEL_REPEATED},
           {name: "past" number: 9 type_name: ".clinic.Home" label: LABEL_REPEATED},
           {name: "labs" number: 10 type_name: ".clinic.Visit.LabsEntry" label: LABEL_REPEATED},
           {name: "more" number: 11 type_name: ".google.protobuf.Struct"},
           {name: "scan" number: 12 type: TYPE_BYTES}] } }"""
NESTED = {
    "home": {"city": "Köln", "floor": -1, "noise": "BAD"},
    "tags": ["a", "b"],
    "past": [{"city": "Bonn", "floor": 2, "noise": "NONE"}],
    "labs": {"hb": 13.5, "iron": 2.25},
    "more": {"ward": "east"},
    "scan": "AAE=",
}
VISITS = [
    {},
    {"age": 0, "falls": 2, "pain": "BAD", "seen": "2024-03-01T09:30:00Z", "wait": "90.5s"},
    {"age": 41, "pain": "SLIGHT", "seen": "1969-12-31T23:00:00Z", "dose": 0.1, **NESTED},
    {"pain": 9},
]


@pytest.fixture
def described(write):
    def save(text=SCHEMA):
        files = text_format.Parse(text, descriptor_pb2.FileDescriptorSet())
        return write(files.SerializeToString(), "visit.desc")

    return save


@pytest.fixture
def records(described):
    kind, stream = message_in(described(), None), io.BytesIO()
    for visit in VISITS:
        proto.serialize_length_prefixed(json_format.ParseDict(visit, kind()), stream)
    return stream.getvalue()


def test_fields_come_out_typed_and_in_declared_order(write, described, records):
    table = sw.read(write(records, "visits.bin"), schema=described())
    cells = table.to_polars().to_dict(as_series=False)
    assert list(cells)[:6] == ["age", "home.city", "home.floor", "home.noise", "falls", "pain"]
    assert cells["age"] == [None, 0, 41, None]
    assert cells["falls"] == [0, 2, 0, 0]
    assert cells["pain"] == ["NONE", "BAD", "SLIGHT", "9"]
    assert table.column("pain").levels == ("NONE", "SLIGHT", "BAD", "AWFUL", "9")
    assert table.column("home.noise").levels == ("NONE", "SLIGHT", "BAD", "AWFUL")
    assert cells["seen"] == [None, datetime(2024, 3, 1, 9, 30), datetime(1969, 12, 31, 23), None]
    assert cells["wait"] == [None, 90.5, None, None]
    assert cells["dose"] == [None, None, 0.1, None]
    assert table.source.details["message"] == "clinic.Visit"


def test_nested_and_repeated_fields_are_as_in_json(write, described, records):
    ours = sw.read(write(records, "visits.bin"), schema=described()).to_polars().row(2, named=True)
    theirs = sw.read(write(json.dumps([NESTED]), "t.json")).to_polars().row(0, named=True)
    assert theirs["home.city"] == "Köln"
    assert {name: ours[name] for name in theirs} == theirs


def test_bytes_written_by_hand(command, write, described):
    """From the encoding guide: 08 96 01 is 150 in field 1. Here it follows its length, 3."""
    write(gzip.compress(b"\x03\x08\x96\x01\x02\x08\x07"), "a.gz")
    write(b"\x02\x08\x01", "b.pb")
    rows = command(f"head a.gz,b.pb --schema {described()} --json").json["tables"]["rows"]
    assert [row["age"] for row in rows] == [150, 7, 1]


def test_fields_that_the_schema_lacks_are_reported(write, described, records):
    table = sw.read(write(records + b"\x05\x08\x07\xf8\x01\x01", "v.pb"), schema=described())
    assert [(f.code, f.rows) for f in table.findings][:1] == [("unknown_fields", (5,))]
    assert "unknown_fields" not in codes(sw.read(write(records, "v.pb"), schema=described()))


def test_one_of_several_messages_is_named(command, write, described):
    schema = described(SCHEMA.replace("enum_type {", 'message_type { name: "Bill" } enum_type {'))
    write(b"\x03\x0a\x01X", "v.pb")
    assert "clinic.Bill and clinic.Visit" in command(f"head v.pb --schema {schema}").err
    rows = command(f"head v.pb --schema {schema} --sheet Home --json").json["tables"]["rows"]
    assert rows[0]["city"] == "X"


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        (b"\x02\x08\x01", "", "--schema"),
        (b"\x02\x08\x01\x09\x08\x01", "--schema visit.desc", "record 2, at byte 3"),
        (b"\x02\x08\x01\x80", "--schema visit.desc", "record 2, at byte 3"),
        (b"\xff" * 9 + b"\x01", "--schema visit.desc", "record 1"),
        (b"age,sex\n31,f\n", "--schema visit.desc", "record 1"),
        (b"\x03\xf8\x01\x01", "--schema visit.desc", "No record"),
        (b"\x0b\x2a\x09\x08" + b"\xff" * 7 + b"\x01", "--schema visit.desc", "bad value"),
        (b"", "--schema visit.desc", "empty"),
        (bytes(100_000), "--schema visit.desc --memory 10MB", "memory budget"),
        (b"\0", "--schema visit.proto", "protoc"),
        (b"\0", "--schema absent.desc", "absent.desc"),
        (b"\0", "--schema visit.desc --sheet Vist", "clinic.Visit"),
    ],
    ids=range(12),
)
def test_bad_input_is_refused_with_its_cause(command, write, described, content, flags, message):
    described()
    write('syntax = "proto3";\nmessage Visit { int32 age = 1; }', "visit.proto")
    write(content, "v.pb")
    ran = command(f"head v.pb {flags}")
    assert (ran.status, message in ran.err) == (2, True), ran.err


def test_proto2_has_gaps_for_what_is_absent_and_reads_extensions(write, described):
    schema = described("""file { name: "old.proto"
      message_type { name: "Old" extension_range { start: 5 end: 9 }
        field [{name: "a" number: 1 type: TYPE_INT32 label: LABEL_REQUIRED},
               {name: "b" number: 2 type: TYPE_INT32 default_value: "4"}] }
      extension { name: "c" number: 5 type: TYPE_INT32 extendee: ".Old" } }""")
    table = sw.read(write(b"\x04\x08\x01\x28\x03\x02\x10\x02", "v.pb"), schema=schema)
    wanted = {"a": [1, None], "b": [None, 2], "c": [3, None]}
    assert table.to_polars().to_dict(as_series=False) == wanted


def test_a_missing_import_is_named(write, described):
    schema = described(SCHEMA.replace("dependency: [", 'dependency: ["money.proto", '))
    with pytest.raises(sw.StatwrightError, match=r"lacks money\.proto"):
        sw.read(write(b"\0", "v.pb"), schema=schema)
