const ROW_HEIGHT = 28

export function render({model}) {
  let shown = []
  let current = model.selected
  const search = element("input", {type: "search", placeholder: "Search", ariaLabel: "Search curves"})
  const filter = element("select", {ariaLabel: "Show curves by status"})
  const clear = element("button", {title: "Remove the files of all curves listed below"}, "Clear")
  const rows = element("div", {className: "rows"})
  const box = element("div", {className: "box", role: "listbox", tabIndex: 0, ariaLabel: "Curves"}, rows)

  function pick(key) {
    current = key
    model.send_msg({pick: key})
    reveal()
  }

  function drawRows() {
    const first = Math.floor(box.scrollTop / ROW_HEIGHT)
    const inSight = shown.slice(first, first + Math.ceil(window.innerHeight / ROW_HEIGHT))
    rows.style.height = `${shown.length * ROW_HEIGHT}px`
    rows.style.paddingTop = `${first * ROW_HEIGHT}px`
    rows.replaceChildren(...inSight.map(([key, name, status, detail]) => {
      const remove = (event) => {
        event.stopPropagation()
        model.send_msg({remove: [key]})
      }
      const row = element(
        "div",
        {role: "option", ariaSelected: String(key == current), title: `${name}: ${status}`, onclick: () => pick(key)},
        element("i"), element("span", {className: "name"}, element("bdi", {}, name)),
        element("span", {className: "detail"}, detail),
        element("button", {tabIndex: -1, title: "Remove this file", onclick: remove}, "×"),
      )
      row.dataset.status = status
      return row
    }))
  }

  function reveal() {
    const top = shown.findIndex(([key]) => key == current) * ROW_HEIGHT
    if (top >= 0 && box.clientHeight) {
      box.scrollTop = Math.min(top, Math.max(box.scrollTop, top + ROW_HEIGHT - box.clientHeight))
    }
    drawRows()
  }

  function narrow() {
    const wanted = search.value.toLowerCase()
    shown = model.rows.filter(([, name, status]) =>
      (!filter.value || status == filter.value) && name.toLowerCase().includes(wanted))
    clear.disabled = !shown.length
    rows.style.height = `${shown.length * ROW_HEIGHT}px`
    rows.style.paddingTop = 0
    drawRows()
  }

  search.oninput = filter.onchange = narrow
  box.onscroll = drawRows
  clear.onclick = () => {
    if (confirm(`Remove ${shown.length} listed, with their edits? Your files stay as they are.`)) {
      model.send_msg({remove: shown.map(([key]) => key)})
    }
  }
  box.onkeydown = (event) => {
    const step = {ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10}[event.key]
    if (event.key == "Delete") model.send_msg({remove: [current]})
    if (!step || !shown.length) return
    event.preventDefault()
    event.stopPropagation()
    const index = shown.findIndex(([key]) => key == current) + step
    pick(shown[Math.max(0, Math.min(shown.length - 1, index))][0])
  }
  follow(model, ["rows"], () => {
    const counts = new Map()
    for (const [, , status] of model.rows) counts.set(status, (counts.get(status) ?? 0) + 1)
    const chosen = counts.has(filter.value) ? filter.value : ""
    filter.replaceChildren(
      new Option(`all (${model.rows.length})`, ""),
      ...[...counts].map(([status, count]) => new Option(`${status} (${count})`, status)),
    )
    filter.value = chosen
    narrow()
  })
  model.on("selected", () => {
    current = model.selected
    reveal()
  })
  return element("div", {className: "list"}, element("div", {className: "tools"}, search, filter, clear), box)
}
