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


# Each credential is between « and ».
KINDS = [
    *("PG:password=«X» host=h", "PG:host=h password=«a b»", "PG:password='«a b»' host=h"),
    *("host = h password = «X» port = 1", "Server=s;Pwd=«X»;User Id=me", "Uid=me;PWD={«a;b»};"),
    *("Uid=me;Password=«X»;", "MYSQL:db,user=me,password=«X»,port=1", "OCI:me/«X»@db"),
    *("AccountName=a;AccountKey=«ab+/c==»;EndpointSuffix=x", "jdbc:oracle:thin:me/«X»@h:1"),
    *('{"password":"«X»"}', '{"user": "me", "api_key": "«a\\"b»", "n": 1}', '{"pwd": «1234»}'),
    *("{'token': '«X»'}", '{"secrets": {"db": "«X»"}, "n": 2}', '{"passwords": ["«a»", "«b»"]}'),
    "https://b.s3.io/a?X-Amz-Date=1&X-Amz-Signature=«ab12»&X-Amz-Expires=60",
    *("https://h/a?sv=1&sig=«a%2Bb»", "https://h/a?key=«X»&q=1", "/vsicurl?token=«X»&url=a"),
    *("https://h/a?access_token=«X»", "sftp://me:«X»@h/a", "postgres://postgres:«postgres»@h/db"),
    *("Authorization: «Basic abc=»", "X-Api-Key: «X»", "-H Bearer «abc123def»"),
    *(
        "tool --password «X» --size 5",
        "tool --token=«X» -v",
        "--config AWS_SECRET_ACCESS_KEY «X» -q",
    ),
    *("PGPASSWORD=«X»", "CREATE SECRET (KEY_ID 'k', SECRET '«X»')", "spark.db.password=«X»"),
    "-----BEGIN PRIVATE KEY-----\n«abc\ndef\n»-----END PRIVATE KEY-----",
    f"https://«ghp_{'a1' * 18}»@example.org/a",
    *("is_secret=0", "has_password=true", "secret_name=prod", "password=${PASSWORD}", "secret=no"),
    *("max_tokens=50", "page_token=5x", "key=plot_id", "sort_key: a", "low_pass=3", "secretary=b"),
    *("signature=forest", "s3://b/secret=a/b.tif", "secret valley", "password_file=/run/pw"),
    *("arn:aws:secretsmanager:us:1:secret:prod", "token_type=word", "author=me", "***"),
    *("https://host:8443/a@2x.png", "http://host:80?to=a@b", "http://[::1]:80/@a"),
    *("ssh://git@host:22/a", "file://C:/a@b", "sftp://me:${PASSWORD}@host", "s3://b/a:b@c"),
    *("jdbc:sqlserver://host:1433;user=me@corp", "password IS NULL", "sets=5", "select: a"),
]
LAYOUTS = [
    "args:\n  password: «X»\n  size: 5\n",
    "args:\n  token: '«X»'  #« was Y»\n  # The size.\n  size: 5\n",
    "args:\n  password: «X»  # spade-logic: ignore[unknown-arg]\n",
    "args:\n  apiKey: «|»\n    «X»\n    «Y»\n  size: 5\n",
    "args:\n  password:\n    «X»\n  size: 5\n",
    "args:\n  password:\n  size: 5\n",
    "args:\n  api_keys:\n  - «X»\n  - «Y»\n  size: 5\n",
    "args:\n  secrets:\n    db: «X»\n  size: 5\n",
    "args:\n  secret: «X»\n  size: 5\n",
    "args:\n  dsn: >\n    host=h password=«X»\n    port=1\n",
    "args: {password: «a,b», size: 5}\n",
    "args: {size: 5, password: «X»}\n",
    "args: {password: «X»,\n    size: 5}\n",
    'args: {dsn: "host=h password=«X»", size: 5}\n',
    'args: {a: "{\\"password\\": \\"«X»\\"}", size: 5}\n',
    "args: {dsn: 'password=''«a b»'' host=h'}\n",
    '{"args": {"password": "«X»", "secret_name": "prod"}, "secrets": {"db": "«Y»"}, "id": "a"}',
    '{\n  "secrets": {\n    "db": "«X»"\n  },\n  "id": "a"\n}\n',
    "inputs:\n  password:\n    type: string\n  token: {type: string}\n",
    "x: &key «X»\nargs: {password: «*key», size: 5}\n",
    "a:\n  # secrets:\n  #   db: «X»\n  # args:\n  #   size: 5\n  b: 1\n",
    "blocks:\n- id: a\n  secrets:\n    db: «X»\n\n# The next step.\n- id: b\n",
    "blocks:\n- id: a\n  secrets:\n  name: «X»\n- id: b\n  name: [c\n",
    "blocks:\n- id: a\n  secrets:\n  args: {size: 5}\n",
    "blocks:\n- {id: a, secrets: {db: «fast»}, args: {size: 5, label: fast}}\n",
    "args:\n  ? password\n  : «X»\n  size: 5\n",
    'headers:\n  - "Authorization: «Bearer X»"\n  - "Accept: a"\n',
    "blocks:\n- secrets: {}\n  <<: *step\n",
    "[secrets]\n«db = X»\n",
]
