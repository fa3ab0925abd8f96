"""Choosing the polymer model, in a real browser."""


def test_a_shared_length_is_fitted_and_a_linker_shortens_the_molecule(dashboard):
    page = dashboard.page
    dashboard.select_titin()
    dashboard.show_tab("Curve")
    dashboard.press("Polymer model")

    def last_length():
        return float(page.get_by_role("row").last.locator("td").nth(5).inner_text().split()[0])

    dashboard.until(lambda: dashboard.rows("curve.chain_residual.measured"))
    usual = last_length()
    dashboard.type("Persistence length (nm)", "0,5")
    dashboard.until(lambda: last_length() < usual - 2)
    dashboard.press("Fit one length to all teeth")
    page.get_by_text("Fitted to many teeth").wait_for()
    dashboard.until(lambda: abs(last_length() - usual) < 2)
    shared = last_length()
    dashboard.press("Add a linker")
    dashboard.until(lambda: abs(last_length() - (shared - 10)) < 0.5)
