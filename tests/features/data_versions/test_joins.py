"""Lookup tables and undated tables."""

import io

import numpy as np
import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from flockstep import Local
from flockstep.errors import InputError
from flockstep_features.judging.dry_runs import dry_run
from flockstep_features.models import Status
from flockstep_features.submitting.starters import event_starters
from flockstep_platform.projects.store import load_splits
from tests.features.data_versions.shop import append, join, orders
from tests.support.features import judged


def looking_up(input, transformer="None"):
    return (
        "from flockstep import Feature, Lookup\nproducts = Lookup('products')\n"
        f"feature = Feature({input}, {transformer}, name='F')\n"
    )


HIDDEN_LEAK = looking_up(
    "[products.value('paid'), products.value('noise')]", "lambda t: t.sum(axis=1)"
)


def paid_later(rows):
    noise = np.random.default_rng(1).normal(0, 40, len(rows))
    return pd.DataFrame({"order": rows["order"], "paid": rows["cost"] * 1.2, "noise": noise})


@pytest.fixture
def shop(make_project):
    return make_project(orders()[0], target="cost", id="order", baseline=())


def test_both_kinds_come_by_the_api_and_give_what_a_join_would(shop, api_of, owner, run_jobs):
    rows, products, items = orders()
    api, base = api_of(owner), f"/api/projects/{shop.slug}/"
    doubled = pd.concat([products, products[:3]])
    for name, table, link in [
        ("products", doubled.assign(product=doubled["product"].astype(int)), {"key": "product"}),
        ("items", items, {"key": "order", "event_key": "of", "undated": True}),
    ]:
        file = SimpleUploadedFile("t.csv", table.to_csv(index=False).encode())
        api.post(base + "related-tables/", {"file": file, "name": name, **link})
        run_jobs()
    assert any("of the project with no match" in n for n in shop.versions.get(number=2).notes)
    wanted = ["products: value of price", "items: distinct count of make"]
    got = pd.read_parquet(io.BytesIO(api.get(base + "rows/", {"aggregate": wanted}).content))
    makes = items.groupby("of")["make"].nunique().reindex(rows["order"], fill_value=0)
    np.testing.assert_array_equal(got[wanted[0]], rows.merge(products, "left")["price"])
    np.testing.assert_array_equal(got[wanted[1]], makes)
    shop.refresh_from_db()
    for table in shop.related_tables.all():
        assert dry_run(shop, event_starters(table)[-1].source)["status"] != Status.INVALID


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: pd.concat([t, t[:2].assign(price=0)]), "different rows for 2 keys.*--undated"),
        (lambda t: t.assign(product="P" + t["product"]), "No key is in both tables.*“P001”"),
        (lambda t: t[["product"]], "nothing to look up"),
    ],
)
def test_a_table_that_is_no_lookup_changes_nothing(shop, tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        join(shop, "products", change(orders()[1]), tmp_path, "--key=product")
    assert (shop.version, shop.related_tables.count()) == (1, 0)


def test_text_cannot_be_the_key_of_numbers(shop, tmp_path):
    items = orders()[2].assign(order="A-1")
    with pytest.raises(InputError, match="“order” should be a number"):
        join(shop, "items", items, tmp_path, "--key=order", "--undated")


def test_a_looked_up_leak_is_held_even_inside_a_formula(shop, tmp_path):
    join(shop, "products", paid_later(orders()[0]), tmp_path, "--key=order")
    for source in (HIDDEN_LEAK, looking_up("products.value('paid')")):
        feature = judged(shop, source)
        assert (feature.status, feature.flags) == (Status.HELD, ["leak"])


def test_new_rows_look_their_values_up_and_are_not_grouped_by_the_key(shop, tmp_path):
    join(shop, "products", orders()[1], tmp_path, "--key=product")
    assert judged(shop, looking_up("products.value('price')")).has_values
    more = orders(seed=1)[0].assign(order=lambda t: t["order"] + 1000)
    assert append(shop, more, tmp_path) == ""
    assert load_splits(shop)["unit"].is_unique
    assert any("“products” has nothing for" in note for note in shop.versions.first().notes)


@pytest.mark.filterwarnings("ignore:.* rows? (read|of the project)")
def test_a_local_project_joins_both_kinds_and_holds_a_hidden_leak():
    rows, products, items = orders()
    local = Local(rows, target="cost", id="order", baseline=[])
    local.relate(items, name="items", key="order", event_key="of", undated=True)
    local.relate(products, name="catalogue", key="product")
    got = local.rows("catalogue: value of price", "items: count")
    np.testing.assert_array_equal(got.iloc[:, -2], rows.merge(products, "left")["price"])
    np.testing.assert_array_equal(got.iloc[:, -1], np.bincount(items["of"], minlength=len(rows)))
    local.relate(paid_later(rows), name="products", key="order")
    assert local.submit(HIDDEN_LEAK).status == "held"
