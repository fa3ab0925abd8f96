// By the number of its columns: the width that a template needs.
const LEAST_EMS = {2: 38, 3: 66}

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

// Puts each section into the part that stays in sight or the one that scrolls, or else hides it.
function arrange(template, parts, sections) {
  const [, fixed, scrolling, columns] = template.match(/^((?:\s*"[^"]*"\s*max-content)*)([^/]*)\/(.*)$/s)
  const areas = [fixed, scrolling].map((rows, index) => {
    parts[index].hidden = !rows.trim()
    parts[index].style.gridTemplate = `${rows} / ${columns}`
    return rows.split(/[\s"]+/)
  })
  for (const section of sections) {
    const part = parts[areas.findIndex((names) => names.includes(section.dataset.area))]
    section.hidden = !part
    if (part && section.parentNode != part) part.append(section)
  }
}

function fitToWidth(model, board, parts, sections) {
  const em = element("div", {className: "em"})
  board.append(em)
  const fit = () => {
    const columns = model.template.split('"')[1].trim().split(/\s+/).length
    const isNarrow = board.offsetWidth < LEAST_EMS[columns] * em.getBoundingClientRect().width
    arrange(isNarrow && model.narrow || model.template, parts, sections)
  }
  const observer = new ResizeObserver(() => board.offsetWidth && requestAnimationFrame(fit))
  for (const node of [board, em]) observer.observe(node)
  follow(model, ["template", "narrow"], fit)
}

// A figure takes the wheel for its zoom, which would leave hardly any place from which to scroll.
function scrollUnlessCtrl(event) {
  const {scrollHeight, clientHeight} = event.currentTarget
  if (scrollHeight > clientHeight + 1 && !event.ctrlKey && !event.metaKey) event.stopPropagation()
}

export function render({model}) {
  const parts = ["fixed", "scrolling"].map((className) => element("div", {className}))
  const board = element("div", {className: "grid"}, ...parts)
  parts[1].addEventListener("wheel", scrollUnlessCtrl, {capture: true, passive: true})
  const contents = model.get_child("contents")
  const [legends, remarks] = [[], []]
  const sections = model.cards.map((card, index) => {
    const remark = element("p", {className: "remark"})
    const body = element("div", {className: card.scrolls ? "body scrolls" : "body"})
    body.append(contents[index], remark)
    remarks.push([card.area, remark])
    const section = element("section", {className: card.title ? "card" : ""}, body)
    section.classList.toggle("figure", card.is_figure)
    if (card.title) section.prepend(caption(card, legends))
    section.style.gridArea = section.dataset.area = card.area
    return section
  })
  parts[1].append(...sections)
  fitToWidth(model, board, parts, sections)
  follow(model, ["status.remarks"], () => {
    for (const [area, remark] of remarks) {
      remark.textContent = model.status.remarks[area] ?? ""
      remark.hidden = !remark.textContent
    }
  })
  follow(model, ["status.empty"], () => {
    for (const section of sections) {
      section.classList.toggle("empty", model.status.empty.includes(section.dataset.area))
    }
  })
  follow(model, ["status.legends"], () => {
    for (const [area, legend] of legends) {
      legend.replaceChildren(...(model.status.legends[area] ?? []).map(legendKey))
    }
  })
  follow(model, ["status.label_lengths"], () => {
    for (const {style, dataset} of sections) style.setProperty("--letters", model.status.label_lengths[dataset.area] ?? 0)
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
