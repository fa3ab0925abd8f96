const SIGNS = {good: "✓", info: "i", warning: "!", error: "!"}

export function render({model}) {
  const list = element("div", {className: model.look, role: model.look == "toast" ? "alert" : "status"})
  follow(model, ["items", "heading"], () => {
    redraw(list, ...model.items.map((note) => {
      const body = element("div", {}, element("p", {}, note.text))
      if (model.heading) body.append(element("h3", {}, model.heading))
      if (note.action) {
        body.append(element("button", {onclick: () => model.send_msg({note})}, note.action))
      }
      const sign = element("span", {className: "sign", ariaHidden: "true"}, SIGNS[note.tone])
      return element("div", {className: `note ${note.tone}`}, sign, body)
    }))
  })
  return list
}
