from tests.features.data_versions.shop import shop
from tests.support.browser import scrolls_sideways


def test_from_files_to_an_aggregate_and_a_new_version(ada, page, tmp_path):
    rows, purchases = shop(400)
    rows = rows.assign(returns=rows["returns"].map({0: "lost", 1: "back"}), shop=rows.index % 7)
    rows[:300].to_csv(tmp_path / "customers.csv", index=False)
    purchases.to_csv(tmp_path / "purchases.csv", index=False)
    rows[300:].assign(as_of="01/09/2024").to_csv(tmp_path / "more.csv", index=False)

    def upload(name, then):
        page.locator("input[type=file]").set_input_files(tmp_path / name)
        page.get_by_role("button", name="Upload").click()
        reach(then)

    def reach(text):
        page.get_by_text(text).first.wait_for()
        page.set_viewport_size({"width": 375, "height": 740})
        assert not scrolls_sideways(page)
        page.set_viewport_size({"width": 1280, "height": 720})

    page.goto("/new/")
    upload("customers.csv", then="Set up")
    page.get_by_label("What do you want to predict?").select_option(label="returns")
    page.get_by_label("Positive class").select_option("lost")
    with page.expect_response(page.url):
        page.get_by_label("Type of shop").select_option(label="Category")
    page.get_by_label("The model starts with").select_option("ticked")
    page.get_by_role("checkbox", name="shop").check()
    reach("Positive class")
    page.get_by_role("button", name="Create project").click()
    page.wait_for_url("**/p/customers/")
    created = ada.get("/api/projects/customers/")
    assert created["classes"] == ["back", "lost"]

    page.goto("/p/customers/data/related/")
    upload("purchases.csv", then="Key in the file")
    page.get_by_role("button", name="Add the table").click()
    page.get_by_role("link", name="Write a feature on it").click()
    reach("Count of purchases")
    page.get_by_role("button", name="Submit", exact=True).click()
    reach("The model does better")
    page.goto("/p/customers/data/related/")
    reach("Aggregates so far")

    rows[["shop"]].drop_duplicates().assign(town="Leeds").to_csv(
        tmp_path / "shops.csv", index=False
    )
    upload("shops.csv", then="Key in the file")
    assert not page.get_by_label("Cutoff of a row").is_visible()
    page.get_by_role("button", name="Add the table").click()
    reach("A lookup table")

    page.get_by_role("link", name="Versions").click()
    upload("more.csv", then="could be 2024-09-01 or 2024-01-09")
    page.get_by_label("Date order").select_option("day-first")
    page.get_by_role("button", name="Read it again").click()
    reach("The file has 100 rows")
    page.get_by_role("button", name="Add the rows").click()
    reach("Added 100 rows")
