// `scrollIntoView` would move the whole tab as well as the table's card.
function reveal(row) {
  let card = row
  while (card && !card.classList?.contains("scrolls")) card = card.parentNode ?? card.host
  if (!card) return
  const [own, room] = [row, card].map((node) => node.getBoundingClientRect())
  const heading = row.closest("table").tHead.offsetHeight
  card.scrollTop += Math.min(own.top - room.top - heading, Math.max(own.bottom - room.bottom, 0))
}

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
    if (model.selected != selected) setTimeout(() => reveal(table.tBodies[0].rows[selected]), 100)
    selected = model.selected
  })
  return table
}
