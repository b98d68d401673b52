import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

import pyarrow as pa
import pytest

from mlrule_gui import InputError, load_dataset
from mlrule_gui.data.load import test_file_beside
from tests.data.files import LABELS, TICKETS, contents, csv_text

CONTENT = csv_text().encode("cp1252")


def zipped(content, names=("export/t.csv", "__MACOSX/export/._t.csv")):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(name, content)
    return packed.getvalue()


def tarred(content):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        member = tarfile.TarInfo("t.csv")
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


PACKERS = {
    "t.csv.gz": gzip.compress,
    "misnamed.csv": gzip.compress,
    "t.csv.bz2": bz2.compress,
    "t.csv.xz": lzma.compress,
    "t.csv.zst": lambda content: pa.compress(content, "zstd", asbytes=True),
    "t.zip": zipped,
    "t.tar.gz": tarred,
}


@pytest.mark.parametrize("name", PACKERS)
def test_a_compressed_table_reads_as_the_plain_one(write, name):
    assert contents(load_dataset(write(PACKERS[name](CONTENT), name), labels=LABELS)) == TICKETS


@pytest.mark.parametrize("name", PACKERS)
def test_a_download_that_broke_off_is_refused(write, name):
    packed = PACKERS[name](CONTENT)
    with pytest.raises(InputError, match=f"{name} cannot be unpacked"):
        load_dataset(write(packed[: len(packed) // 2], name), labels=LABELS)


def test_an_archive_of_two_tables_names_them(write):
    with pytest.raises(InputError, match=r"holds 'a\.csv', 'b\.csv'"):
        load_dataset(write(zipped(CONTENT, ["a.csv", "b.csv"]), "t.zip"), labels=LABELS)


def test_a_compressed_arff_file_finds_its_labels_and_its_test_file(write):
    packed = gzip.compress(b"@relation r\n@attribute x numeric\n@attribute y {0,1}\n@data\n4,1\n")
    write('<labels><label name="y"/></labels>', "r.xml")
    training, test = write(packed, "r-train.arff.gz"), write(packed, "r-test.arff.gz")
    assert (contents(load_dataset(training)), test_file_beside(training)) == ({"x": [4], "labels": ["1"]}, test)
