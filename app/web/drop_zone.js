// Far below the websocket's limit on one message, and small enough to keep the sliders alive.
const MESSAGE_BYTES = 2 * 1024 * 1024

const totalSize = (files) => files.reduce((sum, [, file]) => sum + file.size, 0)

async function filesUnder(entry) {
  if (entry.isFile) {
    return [[entry.fullPath.slice(1), await new Promise((done, fail) => entry.file(done, fail))]]
  }
  const reader = entry.createReader()
  const found = []
  for (;;) {
    const entries = await new Promise((done, fail) => reader.readEntries(done, fail))
    if (!entries.length) return found
    found.push(...(await Promise.all(entries.map(filesUnder))).flat())
  }
}

async function dropped(transfer) {
  const items = [...transfer.items].filter((item) => item.kind == "file").map((item) => {
    const entry = item.webkitGetAsEntry()
    const file = item.getAsFile()
    return entry?.isDirectory ? filesUnder(entry) : [[file.name, file]]
  })
  return (await Promise.all(items)).flat()
}

export function render({model}) {
  const status = element("span", {className: "status", role: "status"})
  const bar = element("progress", {ariaLabel: "Progress"})
  let uploaded = null
  let received = () => {}
  let queue = Promise.resolve()

  function drawProgress() {
    const text = uploaded == null ? model.activity : `Uploading… ${Math.round(100 * uploaded)}%`
    const fraction = uploaded ?? model.fraction
    status.textContent = text || "Drop curves, folders or zips anywhere"
    bar.hidden = !text
    setUnderway("upload", uploaded != null)
    if (fraction == null) bar.removeAttribute("value")
    else bar.value = fraction
  }

  const refuse = (refusal) => model.send_msg({refusal})

  function withinLimits(files) {
    if (!files.length) refuse("There is no file in what you dropped. Choose a folder with curves in it.")
    if (files.length > model.max_files) {
      refuse(`That is ${files.length} files, and the limit is ${model.max_files}. Drop fewer at a time.`)
      return []
    }
    if (files.length > 1 && totalSize(files) > model.max_total_bytes) {
      refuse(`That is more than the limit of ${model.max_total_bytes / 1e6} MB at once. Drop fewer files.`)
      return []
    }
    return files.filter(([name, file]) => {
      if (file.size <= model.max_file_bytes) return true
      const limit = Math.round(model.max_file_bytes / 1e6)
      refuse(`${name}: the file is larger than the limit of ${limit} MB. Split it into shorter recordings.`)
      return false
    })
  }

  async function upload(files) {
    const total = totalSize(files) || 1
    let pieces = [], waiting = 0, sent = 0, first = true
    async function flush(last) {
      const read = await Promise.all(pieces.map(async ([name, blob, ends_file]) =>
        ({name, ends_file, data: await blob.arrayBuffer()})))
      const reply = await new Promise((done) => {
        received = done
        model.send_msg({pieces: read, first, last, total})
      })
      sent += waiting
      ;[pieces, waiting, first, uploaded] = [[], 0, false, sent / total]
      drawProgress()
      return reply == "received"
    }
    uploaded = 0
    drawProgress()
    for (const [name, file] of files) {
      let start = 0
      do {
        const blob = file.slice(start, start += MESSAGE_BYTES)
        pieces.push([name, blob, start >= file.size])
        waiting += blob.size
        if (waiting >= MESSAGE_BYTES && !(await flush(false))) return
      } while (start < file.size)
    }
    await flush(true)
  }

  function enqueue(found) {
    queue = queue
      .then(async () => {
        const files = withinLimits(await found)
        if (files.length) await upload(files)
      })
      .catch((error) => refuse(`The browser could not read the files (${error.message}). Drop them again.`))
      .finally(() => {
        uploaded = null
        drawProgress()
      })
  }

  function chooser(label, properties) {
    const input = element("input", {type: "file", hidden: true, multiple: true, ...properties})
    input.onchange = () => {
      enqueue([...input.files].map((file) => [file.webkitRelativePath || file.name, file]))
      input.value = ""
    }
    return [element("button", {onclick: () => input.click()}, label), input]
  }

  model.on("msg:custom", (reply) => received(reply))
  follow(model, ["activity", "fraction"], drawProgress)
  if (model.label) return element("div", {title: model.description}, ...chooser(model.label, {}), bar)
  const buttons = element(
    "div", {className: "buttons"},
    ...chooser("Open files", {}), ...chooser("Open folder", {webkitdirectory: true}),
  )
  const zone = element("div", {className: "zone"}, status, buttons, bar)
  const listening = new AbortController()
  for (const type of ["dragover", "dragleave", "drop"]) {
    window.addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return
      event.preventDefault()
      zone.classList.toggle("ready", type == "dragover")
      if (type == "drop") enqueue(dropped(event.dataTransfer))
    }, {signal: listening.signal})
  }
  model.on("remove", () => listening.abort())
  return zone
}
