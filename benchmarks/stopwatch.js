// Runs in every timed page. Times are in ms since 1970, and are taken once the frame is out.
window.stopwatch = (() => {
  const now = () => performance.timeOrigin + performance.now()
  const afterFrame = (callback) => {
    const channel = new MessageChannel()
    channel.port1.onmessage = callback
    channel.port2.postMessage(null)
  }
  const watched = new WeakSet()
  const seen = {}
  let input = 0, changed = 0, busy = 0, painted = new Map()

  for (const type of ["keydown", "wheel"]) {
    addEventListener(type, (event) => { input = performance.timeOrigin + event.timeStamp }, true)
  }

  function dataChanged() {
    changed = busy = now()
    painted = new Map()
  }

  function watch(view) {
    watched.add(view)
    if (view._render_count) painted.set(view, now())
    const follow = () => {
      for (const {data_source} of view.model.renderers) data_source.properties.data.change.connect(dataChanged)
    }
    follow()
    view.model.properties.renderers.change.connect(() => { follow(); dataChanged() })
    // Only a figure's first paint with the new data counts: Bokeh paints again after a gesture.
    view.repainted.connect(() => {
      const current = painted
      afterFrame(() => {
        busy = now()
        if (!current.has(view)) current.set(view, busy)
      })
    })
  }

  function contains(root, selector) {
    if (root.querySelector(selector)) return true
    return [...root.querySelectorAll("*")].some((e) => e.shadowRoot && contains(e.shadowRoot, selector))
  }

  const plots = () => [...window.Bokeh?.index?.all_views() ?? []].filter((view) => view.repainted)
  const rows = (name) => window.Bokeh?.documents?.[0]?.get_model_by_name(name)?.get_length() ?? 0
  const poll = setInterval(() => {
    if (!seen.frame && contains(document, "header .title")) {
      seen.frame = -1
      requestAnimationFrame(() => afterFrame(() => { seen.frame = now() }))
    }
    const views = plots()
    views.filter((view) => !watched.has(view)).forEach(watch)
    if (views.length && rows("fit.force.windows") && seen.drawn == null && painted.size >= views.length) {
      seen.drawn = Math.max(...painted.values())
      clearInterval(poll)
    }
  }, 20)

  const lastPaint = () => Math.max(...painted.values())
  return {
    frame: () => seen.frame > 0 && seen.frame,
    drawn: () => seen.drawn,
    // After the first tab: also go by the figures that have come since, or by a part of the page.
    watchPlots: () => plots().filter((view) => !watched.has(view)).forEach(watch),
    watchText: (node) => new MutationObserver(() => {
      dataChanged()
      const current = painted
      requestAnimationFrame(() => afterFrame(() => current.set(node, busy = now())))
    }).observe(node, {subtree: true, childList: true, characterData: true}),
    // From the last key or wheel event, once new data has come and all has been still for a while.
    response: (quiet) => changed > input && painted.size && now() - busy > quiet && lastPaint() - input,
    sizes: () => Object.fromEntries(
      plots().map(({model, el}) => [model.name, [el.clientWidth, el.clientHeight]]),
    ),
  }
})()
