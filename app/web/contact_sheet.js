const LEAST_WIDTH = 190
const HEIGHT = 168
const SPARE_ROWS = 2
const DECISIONS = {a: "accept", r: "reject", u: "reset"}

function picture({zone, line, peaks}) {
  const make = (tag, attributes) => {
    const node = document.createElementNS("http://www.w3.org/2000/svg", tag)
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value)
    return node
  }
  const svg = make("svg", {viewBox: "0 0 1000 1000", preserveAspectRatio: "none", "aria-hidden": "true"})
  svg.append(...Object.entries({zone, line, peaks}).map(([name, d]) => make("path", {class: name, d})))
  return svg
}

export function render({model}) {
  let current = 0, columns = 1, asked = ""
  const grid = element("div", {className: "tiles"})
  const box = element("div", {className: "box", role: "listbox", tabIndex: 0, ariaLabel: "Contact sheet"}, grid)
  const detail = element("p", {className: "detail", ariaLive: "polite"})
  const tileAt = (place) => model.page.tiles[place - model.page.first]
  const send = (action) => tileAt(current) && model.send_msg({action, key: tileAt(current).key})

  function draw() {
    const {total, first, tiles} = model.page
    current = Math.max(0, Math.min(current, total - 1))
    grid.style.cssText = `height: ${Math.ceil(total / columns) * HEIGHT}px`
    redraw(grid, ...tiles.map((tile, index) => {
      const place = first + index
      const state = tile.accepted ? "accepted" : "refused"
      const node = element(
        "div", {role: "option", className: state, ariaSelected: String(place == current), title: `${tile.name}: ${tile.explanation}`},
        element(
          "header", {}, element("b", {ariaLabel: state}, tile.accepted ? "✓" : "✕"),
          element("span", {className: "name"}, element("bdi", {}, tile.name)), tile.score,
        ),
        picture(tile),
        element("small", {}, [tile.by_hand && "by hand", tile.double && "double?", tile.scale].filter(Boolean).join(" · ")),
        element("p", {}, tile.explanation),
      )
      node.dataset.place = place
      node.style.cssText = `top: ${Math.floor(place / columns) * HEIGHT}px; height: ${HEIGHT - 6}px;
        left: ${100 * (place % columns) / columns}%; width: calc(${100 / columns}% - 6px)`
      return node
    }))
    const tile = tileAt(current)
    detail.textContent = detail.title = tile ? `${tile.name}: ${tile.explanation}` : ""
  }

  function ask() {
    if (!box.clientWidth) return
    columns = Math.max(1, Math.floor(box.clientWidth / LEAST_WIDTH))
    const first = Math.max(0, Math.floor(box.scrollTop / HEIGHT) - SPARE_ROWS) * columns
    const stop = (Math.ceil((box.scrollTop + box.clientHeight) / HEIGHT) + SPARE_ROWS) * columns
    if (asked != (asked = `${first} ${stop}`)) model.send_msg({action: "show", first, stop})
  }

  function move(place) {
    current = Math.max(0, Math.min(place, model.page.total - 1))
    const top = Math.floor(current / columns) * HEIGHT
    box.scrollTop = Math.min(top, Math.max(box.scrollTop, top + HEIGHT - box.clientHeight))
    draw()
  }

  // A curve that has not arrived yet has not been seen either, so it cannot be decided.
  function decide(action) {
    if (!tileAt(current)) return
    send(action)
    if (action != "reset") move(current + 1)
  }

  const placeOf = (event) => event.target.closest("[role=option]")?.dataset.place
  box.onclick = (event) => {
    if (!placeOf(event)) return
    current = Number(placeOf(event))
    draw()
  }
  box.ondblclick = (event) => placeOf(event) && send("open")
  box.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return
    const page = columns * Math.max(1, Math.floor(box.clientHeight / HEIGHT))
    const step = {
      ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns,
      PageUp: -page, PageDown: page, Home: -Infinity, End: Infinity,
    }[event.key]
    if (step) move(current + step)
    else if (event.key == "Enter") send("open")
    else if (DECISIONS[event.key.toLowerCase()]) decide(DECISIONS[event.key.toLowerCase()])
    else return
    event.preventDefault()
    event.stopPropagation()
  }
  box.onscroll = ask
  new ResizeObserver(() => { ask(); draw() }).observe(box)
  follow(model, ["page"], draw)
  const button = (action, label, title) => element("button", {title, onclick: () => { decide(action); box.focus() }}, label)
  const tools = element(
    "div", {className: "tools"},
    button("accept", "Accept (A)", "Count the marked curve, whatever the rules say"),
    button("reject", "Reject (R)", "Leave the marked curve out, whatever the rules say"),
    button("reset", "Undecide (U)", "Leave the marked curve to the rules again"),
    detail,
  )
  return element("div", {className: "sheet"}, tools, box)
}
