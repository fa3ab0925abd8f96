"""Screening a real day with the keyboard, in a small window."""


def test_a_day_is_screened_and_overruled(dashboard, shared_data):
    page = dashboard.page
    page.set_viewport_size({"width": 1024, "height": 700})
    dashboard.upload_folder(shared_data / "public" / "picoforce_day")
    dashboard.show_tab("Screen")

    def accepts(number):
        dashboard.until(
            lambda: f"Accepted: {number} of 53" in "".join(dashboard.notes("banner")), 60
        )

    accepts(2)
    last_tab = page.get_by_role("tab").last.bounding_box()
    undo = page.get_by_role("button", name="Undo").first.bounding_box()
    assert last_tab["x"] + last_tab["width"] <= undo["x"]
    tiles = page.get_by_role("listbox", name="Contact sheet").get_by_role("option")
    dashboard.until(lambda: 4 <= tiles.count() < 30)
    double = tiles.filter(has_text="t33.124")
    assert "two molecules" in double.inner_text()

    tiles.first.click()
    page.keyboard.type("rr")
    accepts(0)
    page.keyboard.press("Control+z")
    accepts(1)
    double.click()
    page.keyboard.press("a")
    accepts(2)

    page.keyboard.press("End")
    dashboard.until(lambda: "No molecule" in tiles.last.inner_text() and not double.count())
    page.keyboard.press("Home")
    double.dblclick()
    page.get_by_role("tab", name="Curve", selected=True).wait_for()
    dashboard.until(lambda: "t33.124" in dashboard.heading())
