"""Pipelines that hold a credential, each after one of the slips that people make."""

import string

HEADERS = ["secrets", "Secrets", "SECRETS", "secerts", "secret", "screts", "secretes", '"secrets"']
# H is the header and V the credential. Lines are indented from the block's keys; < takes one off.
SLIPS = [
    *("H:\n  db: V", "H:\ndb: V", "H:\n  a: name\ndb: V", "H:\n  a: name\n db: V"),
    *("H:\n  a: name\n   db: V", "H:\n db: V\n  a: name", "H:\n  a: name\n<db: V"),
    *("H:\n<<db: V", "H:\n<<<<db: V", "H:\n  db:V", "H:\n  a: name\n  db:V", "H:\n  db=V"),
    *("H:\n  db V", "H:\n  - db: V", "H:\n  - V", "H:\n  db:\n    V", "H:\n  db:\n  V"),
    *("H:\n  db: |\n    V", "H:\n  db: V\n  db: V", "H:\n  db: 'V", 'H:\n  db: "V"'),
    *("H:\n  db: {V}", "H:\n  db: {{V}}", "H:\n  db: [V]", "H:\n\tdb: V", "H\n  db: V"),
    *("H:\n  # db: V\n  db: name", "H:\n  db: name  # V", "H:\n  name: V\n   a: b", "H: V"),
    *("H: {db: V}", "H: {db:V}", "H: {db:V, db:V}", "H: {V}", "H: [V]", "H:{db: V}", "H: db: V"),
    *("H: {db: V", "H: {a: name}\ndb: V", "H:\n  db: V\nH:\n  a: name", "<H:\n  db: V"),
    *("args:\n  H:\n    db: V", "args:\n  H:\n  db: V", "args: {H: {db:V}}", "args: {H: V}"),
    *("args:\n  options:\n    H: {db: V}", "inputs:\n  - H: {db: V}", "<<<<H:\n  db: V"),
    *("x: &key V\nH: {db: *key}", "x: &all {db: V}\nH: *all", "x: &key V\nH: {db: *key"),
    *("H:\n<<- db: V", "# H:\n#   db: V", "#H:\n#  a: name\n#  db: V", "x: 1  # H: {db: V}"),
    *("args:\n  secrets:{db:V}", "args:\n  password:V", "args: {password:V}", "args: password=V"),
    *("args:\n  a: |\n    b\n    secrets:\n      db: V", "args:\n  a: PG:host=h password=V"),
    *("args:\n  # password: V", "args:\n  password: V", "args:\n  client_secret: V"),
]
URL_SLIPS = [
    *("args:\n  uri: U", 'args:\n  uri: "U"', "args: {uri: U}", "args:\n  uri:U", "args: {uri:U}"),
    *("args:\n  uri: [U]", "args:\n  a: {b: [{c: U}]}", "uri: U", "args: U", "inputs:\n  - U"),
    *(
        "args:\n  uri: U\n uri: U",
        "args:\n  U: 1\n  U: 2",
        "args: {uri: U?a=1}",
        'args: {uri: "U\\/"}',
        "version: U",
    ),
    "args:\n  uri: a  # was U",
]


def some_case(chance):
    """The text, and the two halves of its credential, between which anything may stand."""
    halves = ["".join(chance.choices(string.ascii_letters + "0123", k=9)) + "Zq" for _ in "ab"]
    if chance.random() < 0.25:
        password = chance.choice(["", "@", ",", "/", "#", " #", ":", " ", "é", "?"]).join(halves)
        slip = chance.choice(URL_SLIPS).replace("U", f"sftp://me:{password}@host/a.tif")
    else:
        lead = chance.choice(["", "", "", "*", "&", "!", "!!", "#", "@", "%"])
        joint = chance.choice(["", "", "", ",", " #", " ", "é", "/", "=", "\\", "'", "}"])
        slip = chance.choice(SLIPS).replace("H", chance.choice(HEADERS), 2)
        if "&key" in slip:
            lead = joint = ""
        slip = slip.replace("V", lead + joint.join(halves))
    lines = (" " * (4 - line.count("<")) + line.lstrip("<") for line in slip.split("\n"))
    text = 'name: p\nblocks:\n  - id: "@a-b"\n    name: demo.fetch\n' + "\n".join(lines) + "\n"
    text += chance.choice(
        ["", "    outputs: []\n", '  - {id: @c, name: demo.step, inputs: ["@x"]}\n']
    )
    text = text.replace("\n", chance.choice(["\n", "\n", "\r\n"]))
    return text.encode(chance.choice(["utf-8", "utf-8", "latin-1", "utf-16"])), halves
