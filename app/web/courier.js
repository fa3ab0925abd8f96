function save(name, pieces) {
  const href = URL.createObjectURL(new Blob(pieces, {type: "application/octet-stream"}))
  element("a", {href, download: name}).click()
  setTimeout(() => URL.revokeObjectURL(href), 60000)
}

export function render({model}) {
  let pieces = []
  model.on("msg:custom", ({name, data, last}) => {
    pieces.push(data)
    if (last) {
      save(name, pieces)
      pieces = []
    }
    model.send_msg(last ? "saved" : "next")
  })
  follow(model, ["busy"], () => setUnderway("download", model.busy))
  return element("div")
}
