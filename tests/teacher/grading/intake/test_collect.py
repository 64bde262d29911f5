"""From a download to its files."""

import io
import struct
import zipfile
import zlib

import pytest

from labcore.teacher.grading.errors import CannotGrade
from labcore.teacher.grading.intake import collect
from labcore.teacher.grading.record import upgrade
from tests.support.grading import zipped


def collected(tmp_path, content):
    (tmp_path / "download.zip").write_bytes(content)
    with upgrade.open_results(tmp_path / "out") as store:
        arrivals = collect.collect_files(tmp_path / "download.zip", store, [])
        return {a.path: a.problem.get("en") or store.bytes_of(a.digest) for a in arrivals}


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_zips_in_zips_keep_their_chinese_names(tmp_path, encoding):
    inner = zipped({"实验一\\郑伟.ipynb": "a", "__MACOSX/._a": "x"}, encoding)
    files = {
        "1-张三.zip": inner,
        "张三/实验μσ.ipynb": "b",
        "c.zip": zipped({"郑伟": "c"}, encoding),
    }
    assert collected(tmp_path, zipped(files, encoding)) == {
        "1-张三.zip/实验一/郑伟.ipynb": b"a",
        "张三/实验μσ.ipynb": b"b",
        "c.zip/郑伟": b"c",
    }


def test_a_name_that_is_only_in_the_unicode_path_field(tmp_path):
    entry, name = zipfile.ZipInfo("__.ipynb"), "张三.ipynb".encode()
    entry.extra = struct.pack("<HHBI", 0x7075, 5 + len(name), 1, zlib.crc32(b"__.ipynb")) + name
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr(entry, "a")
    assert collected(tmp_path, packed.getvalue()) == {"张三.ipynb": b"a"}


def test_no_entry_is_written_outside_our_folder(tmp_path):
    assert len(collected(tmp_path, zipped({"../outside": "a", f"{tmp_path}/absolute": "b"}))) == 2
    assert {path.name for path in tmp_path.iterdir()} == {"download.zip", "out"}


def test_one_students_bad_zip_costs_only_itself(tmp_path, monkeypatch):
    monkeypatch.setattr(collect, "MAX_IN_ONE", collect.Amount(1000, 3))
    deep = "a"
    for _ in range(5):
        deep = zipped({"in.zip": deep})
    files = {"big.zip": zipped({"a": bytes(1001)}), "many.zip": zipped(dict.fromkeys("abcd", ""))}
    found = collected(tmp_path, zipped(files | {"cut.zip": "PK", "deep.zip": deep, "z": "fine"}))
    assert found.pop("z") == b"fine"
    for problem, cause in zip(
        found.values(), ("GB", "damaged", "deeper", "limit of 3 files"), strict=True
    ):
        assert cause in problem


def test_a_download_past_the_limit_is_refused_before_it_is_unpacked(tmp_path, monkeypatch):
    content = zipped({"a": bytes(1001)})
    monkeypatch.setattr(collect, "MAX_IN_ALL", collect.Amount(1000, 3))
    monkeypatch.setattr(zipfile.ZipFile, "open", None)
    with pytest.raises(CannotGrade, match="more than the limit"):
        collected(tmp_path, content)
