"""From a folder of pulls to the noise budget, in a real browser."""

from numpy.testing import assert_allclose

import spa_core as spa


def test_twenty_pulls_reach_the_budget(dashboard, shared_data, tmp_path):
    folder, page = shared_data / "md" / "gromacs" / "forward_two_basins", dashboard.page
    models = [spa.fit(trace) for trace in sorted(spa.read(folder), key=lambda trace: trace.name)]
    budget = spa.Population(models).noise_budget()
    dashboard.upload_folder(folder)
    dashboard.show_tab("Population")
    dashboard.until(lambda: dashboard.rows("noise budget.density.measured") == 20)
    dashboard.until(lambda: dashboard.notes("banner") == [budget.summary])
    assert "is mostly conformational" in budget.summary
    bar = dashboard.data("noise budget.shares.95% limits")
    assert_allclose([bar["x0"][-1] / 100, bar["x1"][-1] / 100], budget.intervals["conformational"])

    pulls = page.get_by_role("listbox", name="Pulls")
    pulls.get_by_text("run048").click()
    pulls.get_by_text("run057").click(modifiers=["Shift"])
    label = page.get_by_label("Label for the marked pulls")
    label.fill("<img src=x onerror=alert(1)>")
    label.press("Enter")
    pulls.get_by_label("Include <img src=x").uncheck()
    dashboard.until(lambda: dashboard.rows("noise budget.density.measured") == 10)
    fewer = spa.Population(models[:10]).noise_budget()
    dashboard.until(lambda: dashboard.notes("banner") == [fewer.summary])

    page.get_by_role("button", name="Work", exact=True).click()
    dashboard.until(lambda: dashboard.rows("work.paths.group 1"))
    (tmp_path / "rmsd_run010.csv").write_text("time (ps),RMSD (nm)\n0,0.1\n200,0.5\n")
    with page.expect_file_chooser() as chooser:
        page.get_by_text("Add companion series").click()
    chooser.value.set_files(tmp_path / "rmsd_run010.csv")
    dashboard.until(lambda: dashboard.rows("work.companion.group 1"))
    assert_allclose(dashboard.data("work.companion.group 1")["y"][:2].astype(float), [0.1, 0.5])

    trace = max((model.trace for model in models[:10]), key=lambda trace: trace.work[2000])
    point = trace.stage[2000], trace.work[2000] / trace.thermal_energy
    dashboard.click_plot("work.paths", *point)
    page.get_by_role("tab", name="Fit", selected=True).wait_for()
    opened = dashboard.curves().and_(page.get_by_role("option", selected=True))
    dashboard.until(lambda: trace.name in opened.inner_text())


def test_the_demos_link_paints_the_budget(dashboard):
    dashboard.page.goto(dashboard.url + "?demo=basins")
    dashboard.until(lambda: "mostly conformational" in "".join(dashboard.notes("banner")), 60)
    dashboard.until(lambda: dashboard.page.locator("canvas:visible").count())
