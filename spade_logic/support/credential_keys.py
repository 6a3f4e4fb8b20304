"""Which keys introduce a credential, such as `password`, `api_key` or `secrets`."""

import re
from functools import lru_cache

KEY_TELLTALES = (
    *("sec", "ets", "ret", "cet"),  # One of these survives any one slip in `secrets`.
    *("pass", "pw", "token", "key", "cred", "sig", "auth", "cookie", "jwt", "sas"),
)
"""Every such key holds one of these, in lower case. They are far quicker to find than keys are."""

# These are matched against a key's words, in lower case, with one space before each.
_CREDENTIAL = r"""(?x)
    \ secrets?\b | passw(or)?ds?\b | pass(phrase|code)
  | ( secret | pwd | \ pw | ^\ pass | (db|ftp|pg|smtp|user|admin|proxy|ssh)\ ?pass
    | (?<!page\ )(?<!null\ )token | (api|access|auth)\ tokens
    | credentials? | \ auth(orization)? | cookie | \ jwt | \ sas
    | (api|access|account|app|auth|census|client|encryption|hmac|licen[cs]e|master|private
       |secret|service|shared|signing|ssh|storage|subscription)\ ?keys?
    ) (\ (value|b|base|prod|dev|test|old|new))?$
"""
_ABOUT_A_CREDENTIAL = r"""(?x)
    ^\ (is|has)\b
  | \ (names?|file|path|dir|env|var|ref|arn|type|length|columns?|field|version|region|policy)$
"""
_IN_A_QUERY = r" (sig|signature|(rl)?key)$"


@lru_cache(4096)
def names_a_credential(key: str, in_query: bool = False) -> bool:
    """`secret_name` and `has_password` do not. `sig` does, but only in a URL's query."""
    words = "".join(f" {word}" for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", key)).lower()
    if in_query and re.search(_IN_A_QUERY, words):
        return True
    return bool(re.search(_CREDENTIAL, words)) and not re.search(_ABOUT_A_CREDENTIAL, words)


@lru_cache(4096)
def opens_secrets(key: str) -> bool:
    """Whether the key is Spade's `secrets`, give or take its case and one slip."""
    word = key.lower()
    return _one_slip_from(word, "secrets") or (word[:1] == "s" and _one_slip_from(word, "secret"))


def _one_slip_from(word: str, meant: str) -> bool:
    """One letter wrong, added or dropped, or the right letters out of order."""
    if abs(len(word) - len(meant)) > 1:
        return False
    at = next((at for at, (a, b) in enumerate(zip(word, meant, strict=False)) if a != b), 6)
    rest, wanted = word[at:], meant[at:]
    edited = rest[1:] in (wanted, wanted[1:]) or rest == wanted[1:]
    return edited or sorted(word) == sorted(meant)
