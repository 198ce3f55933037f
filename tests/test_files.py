import os
import signal
import stat
import subprocess
import sys

import pytest

from roughbayes.errors import OutputError
from roughbayes.files import check_outputs, replacing, write_text

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links and signals")


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "old.txt"
    path.write_text("old")
    return path


def test_a_failed_write_leaves_the_old_file_and_no_draft(old):
    def fill_the_disk():
        with replacing(old) as draft:
            draft.write_text("half")
            raise OSError(28, "No space left on device")

    with pytest.raises(OutputError, match=r"old\.txt: No space left"):
        fill_the_disk()
    assert old.read_text() == "old"
    assert list(old.parent.iterdir()) == [old]


@posix_only
def test_a_write_keeps_the_link_and_the_permissions(old):
    link = old.with_name("link")
    link.symlink_to(old)
    old.chmod(0o600)
    write_text(link, "new")
    assert link.is_symlink()
    assert old.read_text() == "new"
    assert stat.S_IMODE(old.stat().st_mode) == 0o600


# The child stops for good once half of a file is written, and says so.
STALLING = """
import pathlib, sys, time
from roughbayes.cli import main

def write_half(path, text, *args, **keywords):
    path.write_bytes(text[: len(text) // 2].encode())
    print("half written", flush=True)
    time.sleep(60)

pathlib.Path.write_text = write_half
main(sys.argv[1:])
"""


@posix_only
@pytest.mark.parametrize("flag", ["-o", "--report"])
def test_a_kill_in_mid_write_leaves_the_old_file_whole(root, old, flag):
    command = [sys.executable, "-c", STALLING, "mine", root / "examples/cosmetics.csv", flag, old]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        said = child.stdout.readline()
        child.kill()
    assert said == b"half written\n"
    assert child.returncode == -signal.SIGKILL
    assert old.read_text() == "old"


@posix_only
@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_link_to_an_input_is_refused(old, link):
    link(old, old.with_name("alias"))
    with pytest.raises(OutputError, match="it is the input"):
        check_outputs([old.with_name("alias")], [old])


def test_two_outputs_on_one_new_path_are_refused(tmp_path):
    (tmp_path / "sub").mkdir()
    with pytest.raises(OutputError, match="another result"):
        check_outputs([tmp_path / "new", tmp_path / "sub" / ".." / "new"], [])


@pytest.mark.parametrize(("name", "cause"), [(".", "is a folder"), ("no/x", "does not exist")])
def test_a_place_that_cannot_take_a_file_is_refused(tmp_path, name, cause):
    with pytest.raises(OutputError, match=cause):
        check_outputs([tmp_path / name], [])
