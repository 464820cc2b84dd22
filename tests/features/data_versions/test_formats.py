"""A stored project and its related tables remember how their columns were written."""

from flockstep.tables.schema import Setup
from flockstep_features.related_tables.aggregates import load_events
from flockstep_platform.projects import store
from flockstep_platform.projects.creation import create_project
from tests.features.data_versions.shop import append, relate, shop


def test_new_rows_and_events_are_read_as_the_first_were(owner, tmp_path):
    rows, purchases = shop(60)
    rows.assign(weight="5.500,5 kg").to_csv(path := tmp_path / "first.csv", index=False)
    project = create_project(name="Shop", path=path, setup=Setup("returns"), owner=owner)
    new = rows.head(1).assign(customer="new")
    refusal = append(project, new.assign(weight="7 lb"), tmp_path)
    assert "in lb, but the project has it in kg" in refusal
    append(project, new.assign(weight="1.200"), tmp_path)
    assert store.load_table(project)["weight"].iloc[-1] == 1200

    relate(project, purchases.assign(price="2.500,5 €"), tmp_path)
    refusal = relate(project, purchases.assign(price="¥900"), tmp_path)
    assert "in ¥, but the project has it in €" in refusal
    relate(project, purchases.assign(price="1.200"), tmp_path)
    assert set(load_events(project.related_tables.get())["price"]) == {1200}
