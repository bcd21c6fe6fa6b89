import pytest

import scenarios
from tests.scenarios.report.cases import Report, read_csv


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    settings = {"recommendation.key_bits": 512, "recommendation.show_tables": True}
    scenario = scenarios.load("clubrs-example", set=settings)
    return Report(scenarios.run(scenario, jobs=1, out=folder), folder)


def test_predictions_and_tables_stay_out_of_the_page(example):
    rows = read_csv(example.folder / "predictions.csv")
    assert float(next(r["rating"] for r in rows if r["item"] == "s4")) == pytest.approx(1.975, 1e-2)
    page = example.page.read_text()
    assert "<summary>predictions" not in page
    assert all(table.title not in page for table in example.result.runs[0].output["tables"])
    assert "toy keys" in page


def test_users_fold_into_a_lane_and_the_servers_rounds_into_phases(tab, example):
    tab.open(example.page)
    assert tab.texts("#view .lanes b") == ["user × 4", "sp", "psp"]
    assert {"SIMILARITY", "MEANS"} <= set(tab.texts("#view .loop h4"))
    assert tab.value("document.querySelector('img[alt=Dendrogram]').naturalWidth") > 0
    assert tab.complaints == []
