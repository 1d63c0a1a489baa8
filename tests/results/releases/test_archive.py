import io
import json
import os
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from cut_cases import CASES, make

import hushgraph as hg
from hushgraph.roster import Roster

DATA = Path(__file__).parent / "data"


@pytest.fixture
def path(tmp_path):
    make("degrees-rr")[0].save(tmp_path / "ties.cuts")
    return tmp_path / "ties.cuts"


def rewrite(path, name, change, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    members[name] = change(members.get(name))
    with zipfile.ZipFile(path, "w", compression) as archive:
        for member, content in members.items():
            archive.writestr(member, content)


@pytest.mark.parametrize("name", json.loads((DATA / "answers.json").read_text()))
def test_files_of_each_version_still_answer_the_same(name):
    release = hg.load_release(DATA / name)
    asked = [release.cut([0, 1]), release.cut([0], [2, 3]), release.inside([1, 2, 3])]
    expected = json.loads((DATA / "answers.json").read_text())[name]
    assert [answer.value for answer in asked] == pytest.approx(expected, rel=1e-12)


def test_labels_keep_their_form(tmp_path):
    labels = [7, "007", "8", np.int64(-3), "Zoë", "a\0", 2**70, "line\nbreak"]
    graph = replace(hg.Graph.from_pairs(8, [0], [1]), roster=Roster.of(labels))
    hg.release_cuts(graph, epsilon=1).save(tmp_path / "file")
    assert hg.load_release(tmp_path / "file").nodes == graph.nodes


def test_loading_and_asking_never_import_the_graph(path):
    code = (
        f"import sys, hushgraph as hg; hg.load_release({str(path)!r}).cut([0]);"
        "assert not [name for name in sys.modules if name.startswith('hushgraph.graph')]"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_numpy_reads_the_file_without_pickle(path):
    with np.load(path, allow_pickle=False) as file:
        assert set(file) == {"manifest.json", "nodes.json", "pairs", "row_sums", "degrees"}
        assert file["degrees"].shape == (6,)


def test_a_file_is_replaced_only_when_asked(path):
    before, other = path.read_bytes(), make("rr")[0]
    with pytest.raises(hg.InputError, match="exists"):
        other.save(path)
    assert path.read_bytes() == before
    other.save(path, overwrite=True)
    assert hg.load_release(path).method == "rr"
    assert list(path.parent.iterdir()) == [path]


def test_a_failed_write_leaves_the_old_file_alone(path, monkeypatch):
    def fail(_):
        raise OSError("disk full")

    before = path.read_bytes()
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match="disk full"):
        make("rr")[0].save(path, overwrite=True)
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])


def test_every_truncation_is_refused(path):
    content = path.read_bytes()
    for length in range(0, len(content), 7):
        path.write_bytes(content[:length])
        with pytest.raises(hg.InputError, match="damaged"):
            hg.load_release(path)


def test_no_flipped_bit_changes_an_answer(path):
    content, expected, refused = path.read_bytes(), hg.load_release(path).cut([0, 1]), 0
    for place in range(len(content)):
        path.write_bytes(content[:place] + bytes([content[place] ^ 4]) + content[place + 1 :])
        try:
            assert hg.load_release(path).cut([0, 1]) == expected
        except hg.InputError:
            refused += 1
    assert refused > 0.8 * len(content)  # the rest are zip fields, such as dates


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda m: m["privacy"].update(epsilon=0.1), "altered"),
        (lambda m: m.update(version=2), "newer.*Upgrade"),
        (lambda m: m["arrays"]["pairs"].update(shape=[10**15]), "larger than the file"),
        (lambda m: m["arrays"]["pairs"].update(dtype="|O"), "kind that no release has"),
        (lambda m: m.pop("format"), "missing: 'format'"),
    ],
)
def test_an_altered_manifest_is_refused(path, change, message):
    def changed(text):
        change(manifest := json.loads(text))
        return json.dumps(manifest)

    rewrite(path, "manifest.json", changed)
    with pytest.raises(hg.InputError, match=message):
        hg.load_release(path)


def test_an_array_header_that_claims_too_much_is_refused(path):
    header = io.BytesIO()
    claim = {"descr": "<u8", "fortran_order": False, "shape": (10**15,)}
    np.lib.format.write_array_header_1_0(header, claim)
    rewrite(path, "pairs.npy", lambda _: header.getvalue())
    with pytest.raises(hg.InputError, match="not what its manifest says"):
        hg.load_release(path)


def test_compressed_parts_are_not_unpacked(path):
    rewrite(path, "nodes.json", lambda _: bytes(10**6), zipfile.ZIP_DEFLATED)
    with pytest.raises(hg.InputError, match="compression"):
        hg.load_release(path)


@pytest.mark.parametrize("case", CASES)
def test_arrays_that_do_not_fit_never_reach_a_kernel(case, tmp_path):
    release, _ = make(case)
    for name in release.arrays.keys() - {"offsets"}:
        broken = replace(release, arrays={**release.arrays, name: release.arrays[name][:-1]})
        broken.save(tmp_path / name)
        with pytest.raises(hg.InputError, match="fit"):
            hg.load_release(tmp_path / name)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(hg.InputError, match=r"Can't read .*absent"):
        hg.load_release(tmp_path / "absent")
