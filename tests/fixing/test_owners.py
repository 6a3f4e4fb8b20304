import os

import pytest
from kit import write

from spade_logic.support.files import write_whole

pytestmark = pytest.mark.skipif(getattr(os, "getuid", lambda: 1)(), reason="needs root")


@pytest.fixture
def path(_apart_from_the_user):
    shared = write("shared", "old")
    os.chown(shared, 1234, 5678)
    shared.chmod(0o664)
    return shared


def refuse_chown(monkeypatch, refused):
    def chown(draft, owner, group, real=os.chown):
        if refused(owner):
            raise PermissionError
        real(draft, owner, group)

    monkeypatch.setattr(os, "chown", chown)


def test_owner_and_group_stay(path):
    write_whole(str(path), b"new")
    assert (path.stat().st_uid, path.stat().st_gid, path.read_text()) == (1234, 5678, "new")


def test_the_group_stays_where_the_owner_cannot(path, monkeypatch):
    refuse_chown(monkeypatch, lambda owner: owner != -1)
    write_whole(str(path), b"new")
    assert (path.stat().st_uid, path.stat().st_gid) == (0, 5678)


def test_a_file_is_not_taken_from_its_group(path, monkeypatch):
    refuse_chown(monkeypatch, lambda owner: True)
    with pytest.raises(OSError, match="would lose its group"):
        write_whole(str(path), b"new")
    assert (os.listdir(), path.read_text()) == (["shared"], "old")
