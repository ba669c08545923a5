import bz2
import gzip
import lzma
import tarfile
import tempfile
import zipfile
from io import BytesIO

import pytest

from spamodds_training.datasets import archives, read_examples

TABLE = b"ham\tHello\nspam\tWin\n"
ROWS = [(False, "Hello"), (True, "Win")]


def zipped(files):
    out = BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def tarred(files):
    """A link is given as its type and target."""
    out = BytesIO()
    with tarfile.open(fileobj=out, mode="w") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, tuple):
                (member.type, member.linkname), content = content, b""
            member.size = len(content)
            archive.addfile(member, BytesIO(content))
    return out.getvalue()


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(TABLE),
        bz2.compress(TABLE),
        lzma.compress(TABLE),
        zipped({"SMSSpamCollection": TABLE, "readme": b"About", "__MACOSX/._x": b"\0"}),
        zipped({"set/2.tsv": TABLE[10:], "set/1.tsv.gz": gzip.compress(TABLE[:10]), "set/paper.txt": b"x"}),
        gzip.compress(tarred({"./spam/data.tsv": TABLE})),
    ],
    ids=["gz", "bz2", "xz", "zip", "zip of two", "tar.gz"],
)
def test_packed_tables(pairs, scratch, content):
    assert pairs(content) == ROWS
    assert not list(scratch.iterdir())


def test_a_zip_from_windows(pairs):
    assert pairs(zipped({"ham\\": b"", "ham\\1": b"a", "spam\\2": b"b"})) == [(False, b"a"), (True, b"b")]


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize("name", ["../../escaped", "spam/../../../escaped", "..\\..\\escaped"])
def test_a_member_cannot_climb_out(refusal, scratch, pack, name):
    assert "points outside the archive" in refusal(pack({"spam/1": b"a", name: b"b"}))
    assert not list(scratch.iterdir())


def test_absolute_names_and_links_stay_inside(pairs, scratch):
    (scratch / "private").write_bytes(b"secret")
    files = {
        "spam/1": b"a",
        "spam/2": (tarfile.LNKTYPE, "spam/1"),
        "spam/3": (tarfile.SYMTYPE, str(scratch / "private")),
        "door": (tarfile.SYMTYPE, str(scratch)),
        "door/escaped": b"b",
        str(scratch / "absolute"): b"c",
    }
    assert pairs(gzip.compress(tarred(files))) == [(True, b"a"), (True, b"a")]
    assert [path.name for path in scratch.iterdir()] == ["private"]


def test_the_size_limit(refusal, scratch, monkeypatch):
    monkeypatch.setattr(archives, "ALWAYS_ALLOWED_BYTES", 1 << 20)
    big = bytes(2 << 20)
    many = gzip.compress(tarred({f"spam/{number}": b"" for number in range(300)}))
    for bomb in (gzip.compress(big), zipped({"spam/1": big}), zipped({"xl/workbook.xml": big}), many):
        assert "more than its limit of 1 MiB" in refusal(bomb)
    assert not list(scratch.iterdir())


def test_empty_and_nested_archives(refusal):
    assert "is empty" in refusal(zipped({}))
    assert "archives within archives" in refusal(gzip.compress(gzip.compress(gzip.compress(TABLE))))


MAILS = {f"spam/{number}": f"Subject: {number}\n\n".encode() * 9 for number in range(3)}


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress, None])
def test_damage_is_never_a_shorter_data_set(refusal, compress):
    content = compress(tarred(MAILS)) if compress else zipped(MAILS)
    flipped = bytearray(content)
    flipped[50] ^= 0xFF
    for damaged in (content[:-4], content[: len(content) // 2], bytes(flipped)):
        assert "damaged" in refusal(damaged)


def test_a_plain_tar_that_ends_between_members(refusal):
    content = tarred(MAILS)
    for damaged in (content[:1024], content[:1024] + b"x" * 512 + content[1536:]):
        assert "damaged" in refusal(damaged)


def test_scratch_space_is_freed_when_reading_stops_early(scratch):
    (scratch / "mail.zip").write_bytes(zipped(MAILS))
    examples = read_examples([scratch / "mail.zip"])
    next(examples)
    examples.close()
    assert [path.name for path in scratch.iterdir()] == ["mail.zip"]


def test_a_zip_whose_list_of_files_is_damaged_is_refused(refusal):
    packed = bytearray(zipped({"spam/1": b"Win", "ham/2": b"Hello", "ham/3": b"Goodbye"}))
    comment_length = packed.index(b"PK\x01\x02") + 32
    packed[comment_length] ^= 0x80
    assert "is damaged" in refusal(bytes(packed))
