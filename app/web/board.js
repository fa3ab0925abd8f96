function legendKey([label, colour, shape, style]) {
  const swatch = element("i", {className: `${shape} ${style}`})
  swatch.style.color = colour
  return element("span", {className: "key"}, swatch, label)
}

function caption(card, legends) {
  const help = element(
    "span", {className: "help", tabIndex: 0, hidden: !card.help}, "?",
    element("span", {role: "tooltip"}, card.help),
  )
  const legend = element("span", {className: "legend"})
  legends.push([card.area, legend])
  return element("header", {}, element("h2", {}, card.title), help, legend)
}

export function render({model}) {
  const board = element("div", {className: "grid"})
  const contents = model.get_child("contents")
  const legends = []
  const remarks = model.cards.map((card, index) => {
    const remark = element("p", {className: "remark"})
    const body = element("div", {className: card.scrolls ? "body scrolls" : "body"})
    body.append(contents[index], remark)
    const section = element("section", {className: card.title ? "card" : ""}, body)
    if (card.title) section.prepend(caption(card, legends))
    section.style.gridArea = section.dataset.area = card.area
    board.append(section)
    return [card.area, remark]
  })
  follow(model, ["template"], () => {
    board.style.gridTemplate = model.template
    const areas = model.template.split(/[\s"]+/)
    for (const section of board.children) section.hidden = !areas.includes(section.dataset.area)
  })
  follow(model, ["status.remarks"], () => {
    for (const [area, remark] of remarks) {
      remark.textContent = model.status.remarks[area] ?? ""
      remark.hidden = !remark.textContent
    }
  })
  follow(model, ["status.empty"], () => {
    for (const section of board.children) {
      section.classList.toggle("empty", model.status.empty.includes(section.dataset.area))
    }
  })
  follow(model, ["status.legends"], () => {
    for (const [area, legend] of legends) {
      legend.replaceChildren(...(model.status.legends[area] ?? []).map(legendKey))
    }
  })
  let fade
  follow(model, ["status.stale"], () => {
    board.ariaBusy = String(model.status.stale)
    // The delay keeps a quick refit from flickering. As a CSS delay it would cost frames meanwhile.
    clearTimeout(fade)
    if (model.status.stale) fade = setTimeout(() => board.classList.add("faded"), 400)
    else board.classList.remove("faded")
  })
  return board
}
