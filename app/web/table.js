export function render({model}) {
  const table = element("table")
  let selected = -1
  follow(model, ["header", "rows", "selected"], () => {
    const rows = model.rows.map((cells, index) => {
      const pick = () => model.send_msg(index)
      const onkeydown = (event) => { if (event.key == "Enter") pick() }
      return element(
        "tr", {tabIndex: 0, ariaSelected: String(index == model.selected), onclick: pick, onkeydown},
        ...cells.map((cell) => element("td", {}, cell)),
      )
    })
    const header = element("tr", {}, ...model.header.map((name) => element("th", {}, name)))
    redraw(table, element("thead", {}, header), element("tbody", {}, ...rows))
    // A new table has no size until the page has laid it out.
    if (model.selected != selected) setTimeout(() => table.tBodies[0].rows[selected]?.scrollIntoView({block: "nearest"}), 100)
    selected = model.selected
  })
  return table
}
