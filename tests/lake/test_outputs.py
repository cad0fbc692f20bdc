import pytest

from smallprint.conf.errors import InputError
from smallprint.lake.outputs import Output
from smallprint.lake.storage import Storage


def test_only_what_we_wrote_and_nobody_edited_is_replaced_or_deleted(place):
    storage, output = Storage(place), Output.at(f"{place}/a.csv")
    storage.write("a.csv", b"theirs")
    with pytest.raises(InputError, match="may be your own"):
        output.write(b"one")
    assert (output.delete(), storage.names(), storage.read("a.csv")) == (False, ["a.csv"], b"theirs")
    storage.delete(["a.csv"])
    output.write(b"one")
    output.write(b"two")
    storage.write("a.csv", b"tw0")
    with pytest.raises(InputError, match="has been edited"):
        output.write(b"three")
    assert (output.delete(), storage.read("a.csv")) == (False, b"tw0")
    storage.write("a.csv", b"two")
    assert (output.delete(), storage.names()) == (True, [])


@pytest.mark.parametrize("present", [b"", b"new"])
def test_a_file_whose_replacement_loses_nothing_needs_no_receipt(tmp_path, present):
    (tmp_path / "a").write_bytes(present)
    Output.at(tmp_path / "a").write(b"new")
    Output.at(tmp_path / "a").write(b"newer")
    assert (tmp_path / "a").read_bytes() == b"newer"


def test_a_run_that_stops_between_the_receipt_and_the_file_can_be_repeated(tmp_path, monkeypatch):
    output, write = Output.at(tmp_path / "a"), Storage.write
    output.write(b"one")

    def write_and_stop(*arguments, **options):
        write(*arguments, **options)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Storage, "write", write_and_stop)
        output.write(b"two")
    assert (tmp_path / "a").read_bytes() == b"one"
    output.write(b"three")


def test_a_private_file_stays_private(tmp_path):
    Output.at(tmp_path / "a").write(b"one")
    (tmp_path / "a").chmod(0o600)
    Output.at(tmp_path / "a").write(b"two")
    assert (tmp_path / "a").stat().st_mode & 0o777 == 0o600


def test_a_folder_is_no_file(tmp_path):
    with pytest.raises(InputError, match="Name a file"):
        Output.at(tmp_path).write(b"one")
