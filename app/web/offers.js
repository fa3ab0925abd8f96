const when = (seconds) => new Date(1000 * seconds).toLocaleString([], {dateStyle: "medium", timeStyle: "short"})

export function render({model}) {
  // The second click of a double click would find the next row under the pointer.
  const button = (label, act) => element("button", {onclick: (event) => event.detail < 2 && act()}, label)
  const send = (action, name) => model.send_msg({action, name})
  const list = element("ul")
  const card = element(
    "section", {ariaLabel: "Saved work"},
    element("header", {}, element("h2", {}, "Go on with your earlier work?"), button("Not now", () => send("close", ""))),
    list,
    element("small", {}, `Work is kept for ${model.days} days after it was last open.`),
  )
  follow(model, ["copies"], () => {
    card.hidden = !model.copies.length
    list.replaceChildren(...model.copies.map(([name, title, time]) => element(
      "li", {},
      element("span", {}, element("bdi", {}, title), element("small", {}, when(time))),
      button("Restore", () => send("restore", name)),
      button("Delete", () => confirm(`Delete the saved work on ${title}? Your own files stay as they are.`) && send("delete", name)),
    )))
  })
  return card
}
