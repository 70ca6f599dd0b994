"""The positions in MARC 21's fixed fields, and which tags those fields have."""

LEADER_LENGTH = 24
# In the leader.
RECORD_LENGTH = slice(0, 5)
TYPE_OF_RECORD = 6
BIBLIOGRAPHIC_LEVEL = 7
CODING_SCHEME = slice(9, 10)
BASE_ADDRESS = slice(12, 17)
# In field 008, which may be cut short.
DATE_1 = slice(7, 11)
DATE_2 = slice(11, 15)
LITERARY_FORM = slice(33, 34)
LANGUAGE = slice(35, 38)


def is_control_field(tag: str) -> bool:
    return tag < "010"


def whole_leader(written: str) -> str:
    return written.ljust(LEADER_LENGTH)[:LEADER_LENGTH]
