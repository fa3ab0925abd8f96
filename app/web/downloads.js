export function render({model}) {
  const list = element("ul")
  const request = (event) => event.detail < 2 && model.send_msg(event.currentTarget.value)

  function mark() {
    for (const button of list.querySelectorAll("button")) {
      button.ariaBusy = String(model.waiting.includes(button.value))
    }
  }

  model.on("waiting", mark)
  follow(model, ["rows"], () => {
    redraw(list, ...model.rows.map(([title, detail, buttons]) => element(
      "li", {},
      element("span", {}, title, element("small", {}, detail)),
      ...buttons.map(([label, value]) => element(
        "button",
        {value, disabled: !value, ariaLabel: `${title}: ${label}`, onclick: request},
        label,
      )),
    )))
    mark()
  })
  return list
}
