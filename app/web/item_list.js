const ROW_HEIGHT = 28
const SPARE_ROWS = 15

// Only the lines in or near sight are drawn. A line is a row, or a group's heading.
export function render({model}) {
  let lines = [], keys = [], marked = new Set(), anchor = null, current = null, drawn = null
  const search = element("input", {type: "search", placeholder: "Search", ariaLabel: `Search ${model.title.toLowerCase()}`})
  const filter = element("select", {ariaLabel: "Show curves by status"})
  const clear = element("button", {title: "Remove all curves listed below"}, "Clear")
  const label = element("input", {maxLength: 60, ariaLabel: "Label for the marked pulls"})
  const progress = element("label", {className: "progress"})
  const rows = element("div")
  const box = element("div", {className: "box", role: "listbox", tabIndex: 0, ariaLabel: model.title, ariaMultiSelectable: "true"}, rows)
  const send = (action, keys, value = null) => keys.length && model.send_msg({action, keys, value})
  const markedKeys = () => keys.filter((key) => marked.has(key))

  function mark(key, event = {}) {
    if (event.shiftKey && keys.includes(anchor)) {
      const [first, last] = [keys.indexOf(anchor), keys.indexOf(key)].sort((a, b) => a - b)
      marked = new Set(keys.slice(first, last + 1))
    } else if (event.ctrlKey || event.metaKey) {
      if (!marked.delete(key)) marked.add(key)
    } else {
      marked = new Set([anchor = key])
      send("pick", [key])
    }
    reveal(key)
  }

  function tick(name, members) {
    const count = members.filter((row) => row[2]).length
    const input = element("input", {
      type: "checkbox", tabIndex: -1, ariaLabel: `Include ${name}`,
      checked: count == members.length, indeterminate: count > 0 && count < members.length,
    })
    input.ondblclick = input.onclick = (event) => event.stopPropagation()
    input.onchange = () => {
      box.focus()
      send("include", members.map(([key]) => key), input.checked)
    }
    return input
  }

  function heading({name, colour, members}) {
    const swatch = element("i", {style: `background: ${colour}`})
    const count = element("span", {className: "detail"}, `${members.filter((row) => row[2]).length} of ${members.length}`)
    return element("div", {className: "group"}, tick(name, members), swatch, element("b", {title: name}, name), count)
  }

  function option(row) {
    const [key, name, status, detail, hint] = row
    const remove = (event) => {
      event.stopPropagation()
      // The second click of a double click finds the next row under the pointer.
      if (event.detail < 2) send("remove", [key])
    }
    const line = element(
      "div", {role: "option", key, onclick: (event) => mark(key, event), ondblclick: () => send("open", [key])},
      typeof status == "boolean" ? tick(name, [row]) : element("i"),
      element("span", {className: "name", title: name}, element("bdi", {}, name)),
      element("span", {className: "detail", title: hint}, detail),
      model.removable ? element("button", {tabIndex: -1, title: "Remove this curve", onclick: remove}, "×") : "",
    )
    Object.assign(line.dataset, {status, detail})
    return line
  }

  function draw() {
    rows.style.cssText = `height: ${lines.length * ROW_HEIGHT}px`
    const first = Math.max(0, Math.floor(box.scrollTop / ROW_HEIGHT) - SPARE_ROWS)
    const inSight = lines.slice(first, first + SPARE_ROWS + Math.ceil(window.innerHeight / ROW_HEIGHT))
    rows.style.paddingTop = `${first * ROW_HEIGHT}px`
    // A line that is replaced while the mouse button is down loses its click.
    if (drawn != (drawn = JSON.stringify(inSight))) {
      rows.replaceChildren(...inSight.map((line) => line.members ? heading(line) : option(line)))
    }
    for (const line of rows.children) if (line.key) line.ariaSelected = String(marked.has(line.key))
    const count = markedKeys().length
    label.disabled = !count
    label.placeholder = count ? `Label for ${count} marked, then Enter` : "Mark pulls to label them"
  }

  function reveal(key) {
    current = key
    const top = lines.findIndex((line) => line[0] == key) * ROW_HEIGHT
    if (top >= 0 && box.clientHeight) {
      box.scrollTop = Math.min(top, Math.max(box.scrollTop, top + ROW_HEIGHT - box.clientHeight))
    }
    draw()
  }

  function narrow() {
    const wanted = ([, name, status]) =>
      (!filter.value || status == filter.value) && name.toLowerCase().includes(search.value.toLowerCase())
    lines = model.groups.flatMap(([name, colour, all]) => {
      const members = all.filter(wanted)
      return colour && members.length ? [{name, colour, members}, ...members] : members
    })
    keys = lines.filter((line) => !line.members).map(([key]) => key)
    clear.disabled = !keys.length
    draw()
  }

  search.oninput = filter.onchange = narrow
  box.onscroll = draw
  clear.onclick = () => {
    if (confirm(`Remove ${keys.length} listed, with their edits? Your files stay as they are.`)) send("remove", keys)
  }
  label.onkeydown = (event) => {
    if (event.key != "Enter") return
    send("label", markedKeys(), label.value)
    label.value = ""
  }
  box.onkeydown = (event) => {
    const step = {ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10}[event.key]
    const status = lines.find((line) => line[0] == current)?.[2]
    if (event.key == "Delete" && model.removable) send("remove", event.repeat ? [] : markedKeys())
    else if (event.key == "Enter") send("open", markedKeys())
    else if (event.key == " " && typeof status == "boolean") send("include", markedKeys(), !status)
    else if (step && keys.length) mark(keys[Math.max(0, Math.min(keys.length - 1, keys.indexOf(current) + step))], event)
    else return
    event.preventDefault()
    event.stopPropagation()
  }
  follow(model, ["groups"], () => {
    const all = model.groups.flatMap((group) => group[2]), counts = new Map()
    for (const [, , status] of all) counts.set(status, (counts.get(status) ?? 0) + 1)
    // An emptied filter stays, or the next Delete would reach the curves that it was hiding.
    const chosen = filter.value
    if (chosen && !counts.has(chosen)) counts.set(chosen, 0)
    filter.replaceChildren(
      new Option(`all (${all.length})`, ""),
      ...[...counts].map(([status, count]) => new Option(`${status} (${count})`, status)),
    )
    filter.value = chosen
    narrow()
  })
  follow(model, ["selected"], () => {
    if (!marked.has(model.selected)) marked = new Set([anchor = model.selected])
    reveal(model.selected)
  })
  follow(model, ["progress"], () => {
    const [value = 0, max = 1] = model.progress
    progress.hidden = !model.progress.length
    progress.replaceChildren(element("progress", {value, max}), `${value} of ${max} fitted`)
  })
  const tools = element("div", {className: "tools"}, search, ...(model.removable ? [filter, clear] : []))
  return element("div", {className: "list"}, tools, progress, box, model.removable ? "" : label)
}
