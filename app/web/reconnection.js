const BEAT_MS = 10_000
const SILENCE_MS = 20_000
const RETRY_MS = 2000

export function render({model}) {
  const wasReloaded = performance.getEntriesByType("navigation")[0]?.type == "reload"
  let answered = false
  let lost = false
  let silence = null

  const button = (label, onclick) => element("button", {onclick}, label)
  const minutes = model.keep_minutes == 1 ? "1 minute" : `${+model.keep_minutes.toFixed(2)} minutes`
  // Modal, because a slider that still moved would stand beside numbers that no longer follow it.
  const offline = element(
    "dialog", {ariaLabel: "No connection", oncancel: (event) => event.preventDefault()},
    element("h2", {}, "SPA Lab is not answering"),
    element("p", {}, "This page will carry on by itself when the connection is back. " +
      `Your curves, edits and settings are kept for ${minutes}, as long as SPA Lab keeps running.`),
    element("p", {}, "If it was stopped, start it again and reopen your files."),
  )

  function beat() {
    if (lost || silence != null) return
    // A broken link can stay silent for minutes. Sending over it is also what makes it close.
    silence = setTimeout(() => offline.showModal(), SILENCE_MS)
    model.send_msg("beat")
  }

  model.on("msg:custom", () => {
    clearTimeout(silence)
    silence = null
    offline.close()
    const address = new URL(location.href)
    address.searchParams.set("session", model.key)
    history.replaceState(history.state, "", address)
    // Only now that the address has the new key may the old one be forgotten.
    if (wasReloaded && !answered) model.send_msg("reloaded")
    answered = true
  })

  async function recover() {
    const reply = await fetch("alive", {signal: AbortSignal.timeout(SILENCE_MS)}).catch(() => null)
    if (reply?.status == 204) location.reload()
    else setTimeout(recover, RETRY_MS)
  }

  Bokeh.documents[0].on_event("connection_lost", () => {
    if (lost) return
    lost = true
    offline.showModal()
    recover()
  })
  // A page restored by the Back button has lost its websocket.
  addEventListener("pageshow", (event) => event.persisted && location.reload())
  setInterval(beat, BEAT_MS)
  beat()

  const notice = element("div", {className: "kept", role: "status"})
  follow(model, ["notice", "can_discard"], () => {
    notice.hidden = !model.notice
    notice.replaceChildren(
      element("span", {}, model.notice),
      ...(model.can_discard ? [button("Discard that work", () => model.send_msg("discard"))] : []),
      button("Dismiss", () => model.send_msg("dismiss")),
    )
  })
  const account = element(
    "div", {className: "account", hidden: !model.user},
    element("span", {}, model.user), element("a", {href: `logout?session=${model.key}`}, "Sign out"),
  )
  return element("div", {}, account, notice, offline)
}
