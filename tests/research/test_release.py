"""The research code's part of the release. The rest is in tests/saved."""

import pytest

from ..saved.fixtures import read_fixture, unpack
from ..saved.surface import broken_promises, list_offered
from ..support.helpers import gaosd


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    return unpack(tmp_path_factory.mktemp("released"))


@pytest.mark.parametrize(("section", "name"), list_offered(research=True))
def test_it_is_still_offered(section, name):
    assert broken_promises(section, name) == []


def test_a_run_with_a_results_file_is_not_repeated(released, monkeypatch, capsys):
    monkeypatch.chdir(released)
    assert gaosd("experiment", "configs/plan.yml", "--results", "results") is None
    assert "Skipping no-augmentation-all-seed0" in capsys.readouterr().out


def test_a_results_file_gives_the_same_tables(released, tmp_path):
    expected, page = read_fixture("expected")["tables"], tmp_path / "tables.md"
    page.write_text("".join(f"{line}\n" for line in expected if line.startswith("<!--")))
    assert gaosd("tabulate", released / "results", page) is None
    assert page.read_text(encoding="utf-8").splitlines() == expected
