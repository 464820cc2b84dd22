from tests.support.tables import houses


def test_a_file_that_unpacks_large_is_read_by_the_worker(ada, page, tmp_path):
    file = tmp_path / "packed.parquet"
    houses(400).assign(terms="small print " * 8_000).to_parquet(file)
    assert file.stat().st_size < 100_000

    page.goto("/new/")
    page.locator("input[type=file]").set_input_files(file)
    with page.expect_response("**/new/*/") as first_look:
        page.get_by_role("button", name="Upload").click()
    assert "Reading packed.parquet" in first_look.value.text()
    page.get_by_text("400 rows and 8 columns").wait_for()
    page.get_by_label("Role of terms").select_option("unavailable")
    page.get_by_role("button", name="Create project").click()
    page.wait_for_url("**/p/packed/")

    page.goto("/p/packed/data/")
    page.get_by_role("link", name="terms", exact=True).click()
    page.get_by_text("Its values are hidden.").wait_for()
    assert "small print" not in page.content()
