function save(name, pieces) {
  const href = URL.createObjectURL(new Blob(pieces, {type: "application/octet-stream"}))
  element("a", {href, download: name}).click()
  setTimeout(() => URL.revokeObjectURL(href), 60000)
}

export function render({model}) {
  const list = element("ul")
  const waiting = []
  let pieces = []

  function mark() {
    for (const button of list.querySelectorAll("button")) {
      button.ariaBusy = String(waiting.includes(button.value))
    }
  }

  function request(key) {
    if (waiting.includes(key)) return
    if (waiting.push(key) == 1) model.send_msg({key})
    mark()
  }

  model.on("msg:custom", ({name, data, last, failed}) => {
    if (!failed) pieces.push(data)
    if (!failed && !last) return model.send_msg({})
    if (last) save(name, pieces)
    pieces = []
    waiting.shift()
    if (waiting.length) model.send_msg({key: waiting[0]})
    mark()
  })

  follow(model, ["rows"], () => {
    redraw(list, ...model.rows.map(([title, detail, buttons]) => element(
      "li", {},
      element("span", {}, title, element("small", {}, detail)),
      ...buttons.map(([label, value]) => element(
        "button",
        {value, disabled: !value, ariaLabel: `${title}: ${label}`, onclick: () => request(value)},
        label,
      )),
    )))
    mark()
  })
  return list
}
