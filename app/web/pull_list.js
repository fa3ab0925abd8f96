export function render({model}) {
  const box = element("div", {className: "box", role: "group", ariaLabel: "Pulls"})
  const label = element("input", {type: "text", maxLength: 60, ariaLabel: "Label for the marked pulls"})
  let marked = new Set()
  let anchor = null
  let lines = new Map()

  function showMarks() {
    for (const [key, line] of lines) line.classList.toggle("marked", marked.has(key))
    label.disabled = !marked.size
    label.placeholder = marked.size ? `Label for ${marked.size} marked, then Enter` : "Mark pulls to label them"
  }

  function mark(key, event) {
    const keys = [...lines.keys()]
    if (event.shiftKey && lines.has(anchor)) {
      const [first, last] = [keys.indexOf(anchor), keys.indexOf(key)].sort((a, b) => a - b)
      marked = new Set(keys.slice(first, last + 1))
    } else if (event.ctrlKey || event.metaKey) {
      if (!marked.delete(key)) marked.add(key)
    } else {
      marked = new Set([anchor = key])
      model.send_msg({keys: [key]})
    }
    showMarks()
  }

  function tick(name, rows) {
    const included = rows.filter((row) => row[2]).length
    const input = element("input", {
      type: "checkbox", ariaLabel: `Include ${name}`,
      checked: included == rows.length, indeterminate: included > 0 && included < rows.length,
    })
    input.onchange = () => model.send_msg({keys: rows.map((row) => row[0]), include: input.checked})
    return input
  }

  function pullLine(row) {
    const [key, name, included, flag, explanation] = row
    const open = () => model.send_msg({keys: [key], open: true})
    const text = element("span", {
      className: "name", title: name, tabIndex: 0, ondblclick: open, onclick: (event) => mark(key, event),
      onkeydown: (event) => { if (event.key == "Enter") open(); else if (event.key == " ") mark(key, event) },
    }, element("bdi", {}, name))
    const note = element("span", {className: "flag", title: explanation}, flag)
    note.dataset.flag = flag
    const line = element("div", {className: included ? "pull" : "pull excluded"}, tick(name, [row]), text, note)
    lines.set(key, line)
    return line
  }

  follow(model, ["groups"], () => {
    const focused = box.getRootNode().activeElement?.ariaLabel
    lines = new Map()
    box.replaceChildren(...model.groups.flatMap(([name, colour, rows]) => {
      const swatch = element("i")
      swatch.style.background = colour
      const count = element("span", {className: "flag"}, `${rows.filter((row) => row[2]).length} of ${rows.length}`)
      const title = element("b", {title: name}, name)
      return [element("div", {className: "group"}, tick(name, rows), swatch, title, count), ...rows.map(pullLine)]
    }))
    marked = new Set([...marked].filter((key) => lines.has(key)))
    showMarks()
    ;[...box.querySelectorAll("input")].find((input) => input.ariaLabel == focused)?.focus()
  })
  follow(model, ["selected"], () => {
    if (!marked.has(model.selected)) marked = new Set(model.selected ? [anchor = model.selected] : [])
    showMarks()
  })
  const progress = element("label", {className: "progress"})
  follow(model, ["progress"], () => {
    const [value = 0, max = 1] = model.progress
    progress.hidden = !model.progress.length
    progress.replaceChildren(element("progress", {value, max}), `${value} of ${max} fitted`)
  })
  label.onkeydown = (event) => {
    if (event.key != "Enter") return
    model.send_msg({keys: [...marked], label: label.value})
    label.value = ""
  }
  return element("div", {className: "list"}, progress, box, label)
}
