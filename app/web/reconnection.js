const BEAT_MS = 2000
// A link that is busy with the page's load or with a file gets longer to answer.
const SILENCE_MS = 5000, BUSY_SILENCE_MS = 20_000
const RETRY_MS = 2000
const CUT_NOTE = "spa-cut"

// Modal, because a slider that still moved would stand beside numbers that no longer follow it.
function blockingDialog(...children) {
  const dialog = element("dialog", {ariaLabel: "No connection", oncancel: (event) => event.preventDefault()}, ...children)
  // The page's own keys and drops are not stopped by a modal. The browser's keys still work.
  for (const type of ["keydown", "dragover", "drop"]) {
    addEventListener(type, (event) => {
      if (!dialog.open) return
      event.stopImmediatePropagation()
      if (type != "keydown" || event.key == "Escape") event.preventDefault()
    }, true)
  }
  return dialog
}

function keptText({keep_minutes, is_saved}) {
  const minutes = keep_minutes == 1 ? "1 minute" : `${+keep_minutes.toFixed(2)} minutes`
  return is_saved
    ? "Your work is saved as it reaches SPA Lab. If SPA Lab was stopped, start it again, and the saved work comes back."
    : `The work that reached SPA Lab is kept for ${minutes}, as long as SPA Lab keeps running. It is not saved on disk.`
}

export function render({model}) {
  const wasReloaded = performance.getEntriesByType("navigation")[0]?.type == "reload"
  let answered = false, lost = false, silence = null
  // The times of the inputs that no answered beat has followed, and of the last beat.
  let unconfirmed = [], beatAt = 0

  const button = (label, onclick) => element("button", {onclick}, label)
  const [kept, doubts] = [element("p"), element("p")]
  const offline = blockingDialog(
    element("h2", {}, "SPA Lab is not answering"),
    element("p", {}, "This page takes no input until the connection is back. It will then carry on by itself."),
    kept, doubts,
  )
  for (const type of ["pointerup", "keydown", "input", "drop"]) {
    addEventListener(type, () => offline.open || unconfirmed.push(Date.now()), true)
  }

  function doubtText() {
    const since = new Date(unconfirmed[0]).toLocaleTimeString()
    return [
      ...unconfirmed.length ? [`What you did from ${since} on may not have arrived, so check your last steps.`] : [],
      ...[...underway].map((kind) => `The last ${kind} ${lost ? "was cut off, so repeat it" : "is not complete"}.`),
    ].join(" ")
  }

  function block() {
    kept.textContent = keptText(model)
    doubts.textContent = doubtText()
    offline.showModal()
  }

  function beat() {
    if (lost || silence != null) return
    // A broken link can stay silent for minutes. Sending over it is also what makes it close.
    silence = setTimeout(block, answered && !underway.size ? SILENCE_MS : BUSY_SILENCE_MS)
    beatAt = Date.now()
    model.send_msg("beat")
  }

  model.on("msg:custom", () => {
    clearTimeout(silence)
    silence = null
    unconfirmed = unconfirmed.filter((time) => time >= beatAt)
    offline.close()
    if (answered) return
    answered = true
    const address = new URL(location.href)
    address.searchParams.set("session", model.key)
    history.replaceState(history.state, "", address)
    // Only now that the address has the new key may the old one be forgotten.
    model.send_msg(wasReloaded ? "reloaded" : "arrived")
  })

  async function recover() {
    const reply = await fetch("alive", {signal: AbortSignal.timeout(BUSY_SILENCE_MS)}).catch(() => null)
    if (reply?.status != 204) return setTimeout(recover, RETRY_MS)
    sessionStorage.setItem(CUT_NOTE, doubts.textContent)
    location.reload()
  }

  Bokeh.documents[0].on_event("connection_lost", () => {
    if (lost) return
    lost = true
    block()
    recover()
  })
  // A server on this machine still answers, which lifts the block at once.
  addEventListener("offline", () => {
    block()
    beat()
  })
  addEventListener("beforeunload", (event) => underway.size && !lost && event.preventDefault())
  // A page restored by the Back button has lost its websocket.
  addEventListener("pageshow", (event) => event.persisted && location.reload())
  setInterval(beat, BEAT_MS)
  beat()

  const notice = element("div", {className: "kept", role: "status"})
  let cut = sessionStorage.getItem(CUT_NOTE)
  sessionStorage.removeItem(CUT_NOTE)
  function drawNotice() {
    notice.hidden = !(model.notice || cut)
    notice.replaceChildren(
      element("span", {}, model.notice || `The connection was lost. ${cut}`),
      ...(model.can_discard ? [button("Discard that work", () => model.send_msg("discard"))] : []),
      button("Dismiss", () => {
        cut = null
        drawNotice()
        model.send_msg("dismiss")
      }),
    )
  }
  follow(model, ["notice", "can_discard"], drawNotice)
  const account = element(
    "div", {className: "account", hidden: !model.user},
    element("span", {}, model.user), element("a", {href: `logout?session=${model.key}`}, "Sign out"),
  )
  return element("div", {}, account, notice, offline)
}
