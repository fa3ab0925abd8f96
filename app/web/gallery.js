export function render({model}) {
  const cards = model.demos.map(({name, title, text, tab}) => {
    const onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return
      event.preventDefault()
      model.send_msg(name)
    }
    return element(
      "a", {href: `?demo=${name}`, onclick},
      element("h2", {}, title), element("p", {}, text), element("span", {}, `Open in ${tab} →`),
    )
  })
  const lead = "Each demo opens with its own settings and leaves your curves in place. " +
    "While it is open, “Link” at the top copies the address of exactly what you see."
  return element(
    "div", {className: "shelf"}, element("p", {}, lead), element("div", {className: "cards"}, ...cards),
  )
}
