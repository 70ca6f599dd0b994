"""Made-up MARC records."""

import pymarc
from pymarc import Field, Indicators, Record, Subfield

ASTHMA, MALARIA, EPILEPSY, ASPIRIN = "D900011", "D900014", "D900015", "D900021"
TITLE = "Aspirin and wheeze airway platelet in asthma"


def marc(key, title, *fields, kind="am", language="eng", literary="0"):
    record = Record(leader=f"00000n{kind} a2200000 a 4500")
    record.add_field(Field("001", data=key), Field("008", data=f"200101s2020{' ' * 22}{literary} {language} d"))
    for tag, marks, *parts in [("245", "10", f"a{title} /"), *fields]:
        record.add_field(Field(tag, Indicators(*marks), [Subfield(part[0], part[1:]) for part in parts]))
    return record


def subject(*parts):
    return "650", " 0", *parts


def mesh(*parts):
    return "650", "12", *parts


MEDICAL = "050", " 4", "aR1"
RECORDS = [
    marc(
        "001",
        TITLE,
        ("500", "  ", "81\\c", "aCafé"),
        subject("aAsthma", "xChemotherapy."),
        subject("aAspirin."),
        ("999", "  ", "aLocal"),
    ),
    marc("=2", TITLE, mesh("aAsthma."), subject("aAspirin")),
    marc("3", "The sonnets of Petrarch"),
    marc("4", TITLE, ("050", " 4", "aPR6005")),
    marc("5", "Linked", ("024", "7 ", "a10.1000/Made.7", "2doi"), kind="ab"),
]


def as_file(path, records=RECORDS):
    if path.suffix == ".xml":
        path.write_bytes(
            b"<collection>" + b"\n".join(pymarc.record_to_xml(r, namespace=True) for r in records) + b"</collection>"
        )
    elif path.suffix == ".mrk":
        path.write_bytes("\n".join(map(str, records)).replace("\n", "\r\n").encode())
    else:
        path.write_bytes(b"".join(record.as_marc() for record in records))
    return path


def lines_of(path):
    """Each record's fields, as MarcEdit shows them."""
    if path.suffix == ".mrk":
        return [record.splitlines()[1:] for record in path.read_text().strip().split("\n\n")]
    records = pymarc.parse_xml_to_array(path) if path.suffix == ".xml" else pymarc.MARCReader(path.read_bytes())
    return [list(map(str, record)) for record in records]


def added(path, records=RECORDS):
    return [
        [line for line in new if line not in map(str, old)] for old, new in zip(records, lines_of(path), strict=True)
    ]
