import errno
import mailbox
import os
from io import BytesIO
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spamodds.errors import InputError
from spamodds.message import mailboxes
from spamodds.message.mailboxes import split_mails

ENVELOPE = b"From ann@example.com Tue Mar  4 09:10:00 2025\n"
FIRST = b"Subject: one\n\nHello\n"
SECOND = b"Subject: two\n\nGoodbye\n"
MBOX = ENVELOPE + FIRST + b"\n" + ENVELOPE + SECOND + b"\n"


def write(folder, *names, content=FIRST):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def read_mails(path):
    failures = []
    mails = list(mailboxes.read_mails(path, failures))
    assert not failures
    return mails


def names_in(folder):
    return [Path(source).relative_to(folder).as_posix() for source, _ in read_mails(folder)]


def split(content):
    return list(split_mails(BytesIO(content), "-"))


@pytest.mark.parametrize("mail", [FIRST, ENVELOPE + FIRST, FIRST + b"x" * 200_000, FIRST + MBOX, b"\xff\0"])
def test_one_mail_is_unchanged_and_named_by_its_path(tmp_path, mail):
    write(tmp_path, "mail", content=mail)
    assert list(read_mails(tmp_path / "mail")) == [(str(tmp_path / "mail"), mail)]
    assert split(mail) == [("-", mail)]


def test_nothing_is_no_mail(tmp_path):
    write(tmp_path, "Trash", content=b"")
    assert names_in(tmp_path) == split(b"") == []


def test_folders_are_read_in_natural_order_without_litter(tmp_path):
    mails = ["2.eml", "10.eml", "new/1", "sub9/a", "sub10/a"]
    litter = [".DS_Store", "._2.eml", ".git/HEAD", "__MACOSX/x", "Thumbs.db", "Inbox.msf", "cmds", "2.eml~"]
    write(tmp_path, *litter, *reversed(mails))
    assert names_in(tmp_path) == mails


def test_a_maildir_includes_its_subfolders_but_not_tmp(tmp_path):
    mails = [".Sent/cur/3:2,S", ".Sent/new/4", "Work/cur/5", "Work/new/6", "cur/1:2,S", "new/2"]
    write(tmp_path, *mails, "tmp/7", ".Sent/tmp/8", ".notmuch/xapian/db", "dovecot-uidlist", "uidvalidity")
    assert names_in(tmp_path) == mails


def test_a_link_back_up_is_not_followed_for_ever(tmp_path):
    write(tmp_path, "sub/a")
    (tmp_path / "sub/up").symlink_to(tmp_path)
    assert names_in(tmp_path) == ["sub/a"]


@pytest.mark.parametrize("name", ["digest.eml", "cur/1741079400.M1P2.host:2,S"])
def test_a_message_file_that_quotes_an_mbox_is_one_mail(tmp_path, name):
    write(tmp_path, name, content=MBOX)
    assert [mail for _, mail in read_mails(tmp_path)] == [MBOX]


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
@pytest.mark.parametrize(
    "envelope",
    [
        ENVELOPE,
        b"From - Tue Mar 04 09:10:00 2025\n",
        b"From 1790000000000000000@xxx Tue Mar 04 09:10:00 +0000 2025\n",
        b"From ann at example.com  Tue Mar  4 09:10:00 2025\n",
        b"From MAILER-DAEMON\n",
        b"From \n",
    ],
)
def test_an_mbox_is_split_at_any_writers_envelope(envelope, newline):
    mbox = MBOX.replace(ENVELOPE, envelope).replace(b"\n", newline)
    assert split(mbox) == [("-:1", FIRST.replace(b"\n", newline)), ("-:2", SECOND.replace(b"\n", newline))]


def test_an_mbox_saved_by_an_editor():
    assert split(b"\xef\xbb\xbf\n" + MBOX.rstrip() + b"\n") == [("-:1", FIRST), ("-:2", SECOND)]


def test_from_lines_in_a_body_stay_in_it():
    body = b"\nFrom the station, walk uphill.\nNote: ring\n\n>From Monday\n>>From a quote\n"
    (_, first), (_, second) = split(ENVELOPE + FIRST + body + b"\n" + ENVELOPE + SECOND)
    assert first == FIRST + b"\nFrom the station, walk uphill.\nNote: ring\n\nFrom Monday\n>From a quote\n"
    assert second == SECOND


def test_a_separator_is_found_wherever_a_read_ends():
    for shift in range(-80, 5):
        long = FIRST + b"x" * (mailboxes._BLOCK - len(ENVELOPE + FIRST) + shift) + b"\n"
        assert [mail for _, mail in split(ENVELOPE + long + b"\n" + ENVELOPE + SECOND)] == [long, SECOND]


def test_an_mbox_is_streamed():
    stream = BytesIO(MBOX * 10_000)
    assert next(split_mails(stream, "-")) == ("-:1", FIRST)
    assert stream.tell() <= mailboxes._BLOCK


LINES = st.sampled_from([b"\n", b"From here\n", ENVELOPE, b"Note: this\n", b"caf\xe9\n"])


@given(st.lists(st.lists(LINES).map(lambda lines: FIRST + b"".join(lines)), min_size=2, max_size=4))
def test_what_the_standard_library_writes_is_read_back(tmp_path_factory, mails):
    path = tmp_path_factory.mktemp("mbox") / "box"
    box = mailbox.mbox(path)
    for mail in mails:
        box.add(mail)
    box.close()
    assert list(read_mails(path)) == [(f"{path}:{n}", mail) for n, mail in enumerate(mails, 1)]


def test_unreadable_files_are_named_and_the_others_are_read(tmp_path):
    write(tmp_path, "2025-March.txt.gz", "2025-May.txt")
    failures = []
    assert not list(mailboxes.read_mails(tmp_path / "absent", failures))
    assert [Path(name).name for name, _ in mailboxes.read_mails(tmp_path, failures)] == ["2025-May.txt"]
    absent, packed = map(str, failures)
    assert "absent: cannot be read (No such file" in absent
    assert "March.txt.gz: is compressed" in packed


def test_unreadable_folders_and_links_are_named_and_the_walk_goes_on(tmp_path, monkeypatch):
    write(tmp_path, "a/1", "b/1", "d/1")
    (tmp_path / "c").symlink_to("c")
    scandir = os.scandir

    def locked(folder):  # no mode would stop root
        if Path(folder).name == "b":
            raise PermissionError(errno.EACCES, "Permission denied")
        return scandir(folder)

    monkeypatch.setattr(os, "scandir", locked)
    failures = []
    assert [Path(name).parent.name for name, _ in mailboxes.read_mails(tmp_path, failures)] == ["a", "d"]
    assert [str(failure).partition(": cannot be read")[0] for failure in failures] == [
        str(tmp_path / name) for name in "bc"
    ]
    with pytest.raises(InputError, match="Permission denied"):
        list(mailboxes.find_mail_files(tmp_path))


@pytest.mark.parametrize("line", [b"From Mon 5 May at 9:30 until late", b"From 9-5"])
def test_opening_hours_are_no_envelope(line):
    mail = FIRST + b"\n" + line + b"\nWhere: the hall\n"
    assert [mail for _, mail in split(ENVELOPE + mail + b"\n" + ENVELOPE + SECOND)] == [mail, SECOND]


@pytest.mark.parametrize(
    "field", [b"X-Mozilla-Status: 0009\n", b"Subject: DON'T DELETE THIS MESSAGE -- FOLDER INTERNAL DATA\n"]
)
def test_what_a_mail_program_would_not_list_is_skipped(field):
    kept = b"X-Mozilla-Status: 0001\n" + SECOND + field
    assert split(ENVELOPE + field + FIRST + b"\n" + ENVELOPE + kept) == [("-:2", kept)]


def test_apple_mail_files_lose_their_wrapping(tmp_path):
    write(tmp_path, "1.emlx", content=b"%-10d\n%b<plist/>\n" % (len(FIRST), FIRST))
    assert [mail for _, mail in read_mails(tmp_path)] == [FIRST]
