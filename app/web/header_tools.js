// As much as the window has room for: 1.2 on a small laptop, 1.5 at full HD.
const typeScale = () => Math.max(1.2, Math.min(innerWidth / 1280, innerHeight / 700, 2))
const LINE_SCALE = 1.7
const THEME_KEY = "spa-lab-theme"
const ARROWS = ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"]
const USES_KEYS = "input, textarea, select, aside, [role=listbox], [role=tab], [role=menu], [role=combobox]"

// Glyphs are enlarged in the browser alone, so no view has to know of presentation mode.
function glyphScaler(doc) {
  const usual = new WeakMap()
  return (presenting) => {
    for (const {glyph} of doc.all_models) {
      if (!glyph?.properties) continue
      const sizes = usual.get(glyph) ?? Object.fromEntries(
        ["line_width", "size", "text_font_size"]
          .filter((name) => glyph.properties[name] && glyph[name]?.value != null)
          .map((name) => [name, glyph[name].value]),
      )
      const enlarged = (size) => typeof size == "number" ? size * LINE_SCALE : `${parseFloat(size) * typeScale()}px`
      const wanted = Object.entries(sizes).map(([name, size]) => [name, {value: presenting ? enlarged(size) : size}])
      usual.set(glyph, sizes)
      glyph.setv(Object.fromEntries(wanted), {sync: false})
    }
  }
}

// The page's theme sets these sizes again whenever it is applied, so each change is answered.
function axisScaler(doc, model) {
  const watched = new WeakSet()
  const sizes = {axis_label_text_font_size: 13, major_label_text_font_size: 12}
  return () => {
    for (const axis of doc.all_models) {
      if (!axis.type.endsWith("Axis")) continue
      for (const [name, size] of Object.entries(sizes)) {
        const resize = () => axis.setv({[name]: `${model.presenting ? 12 * typeScale() : size}px`}, {sync: false})
        if (!watched.has(axis)) axis.properties[name].change.connect(resize)
        resize()
      }
      watched.add(axis)
    }
  }
}

function presentationButton(model) {
  const doc = Bokeh.documents[0]
  const [scaleGlyphs, scaleAxes] = [glyphScaler(doc), axisScaler(doc, model)]
  function scaleFigures() {
    scaleGlyphs(model.presenting)
    scaleAxes()
  }
  const button = element("button", {
    title: "Large type and lines, for a projector",
    onclick: () => model.send_msg({presenting: !model.presenting}),
  }, "Present")
  let pending = 0
  doc.on_change(() => {
    // A tab that comes into view brings its figures at their usual size.
    if (model.presenting) pending ||= setTimeout(() => { pending = 0; scaleFigures() }, 100)
  })
  function apply() {
    if (!model.presenting && button.ariaPressed != "true") return
    button.ariaPressed = String(model.presenting)
    document.documentElement.style.setProperty("--spa-scale", model.presenting ? typeScale() : "")
    scaleFigures()
  }
  follow(model, ["presenting"], apply)
  addEventListener("resize", () => model.presenting && apply())
  return button
}

function helpDrawer(model) {
  const drawer = element("aside", {hidden: true, tabIndex: -1, ariaLabel: "Help"})
  const button = element("button", {title: "What the plots mean", ariaExpanded: "false"}, "Help")
  const showSection = () => {
    for (const section of drawer.querySelectorAll("details")) {
      section.open = section.dataset.tabs?.split(" ").includes(model.tab) ?? false
    }
  }
  button.onclick = () => {
    // The manual is the package's own file, and holds nothing from a user.
    if (!drawer.firstChild) drawer.innerHTML = model.manual
    drawer.hidden = !drawer.hidden
    button.ariaExpanded = String(!drawer.hidden)
    showSection()
    ;(drawer.hidden ? button : drawer).focus()
  }
  document.addEventListener("keydown", ({key}) => { if (key == "Escape" && !drawer.hidden) button.click() })
  model.on("tab", showSection)
  return [button, drawer]
}

// The address has the first word, then the last choice made in this browser, then the system.
function followTheme(onChange) {
  const page = [...Bokeh.documents[0].all_models].find((model) => model.class_name == "Page").data
  const system = matchMedia("(prefers-color-scheme: dark)")
  const address = () => new URL(location.href)
  const wantsDark = () => {
    const choices = [address().searchParams.get("theme"), localStorage.getItem(THEME_KEY)]
    const choice = choices.find((name) => ["light", "dark"].includes(name))
    return choice ? choice == "dark" : system.matches
  }
  const theme = () => page.dark_theme ? "dark" : "light"
  page.properties.dark_theme.change.connect(() => {
    if (page.dark_theme != wantsDark()) {
      localStorage.setItem(THEME_KEY, theme())
      const plain = address()
      plain.searchParams.delete("theme")
      history.replaceState(history.state, "", plain)
    }
    onChange(theme())
  })
  system.onchange = () => { page.dark_theme = wantsDark() }
  system.onchange()
  onChange(theme())
}

// The address bar also holds this session's key, which a link for others should not.
function demoLink(model) {
  const link = element("a", {target: "_blank", title: "Copy a link to this demo as you see it"}, "Link")
  link.onclick = async (event) => {
    // Over plain HTTP there is no clipboard, and the link opens in a new tab instead.
    if (!navigator.clipboard) return
    event.preventDefault()
    link.textContent = await navigator.clipboard.writeText(link.href).then(() => "Copied", () => "Failed")
    setTimeout(() => { link.textContent = "Link" }, 1500)
  }
  let theme
  function update() {
    const address = new URL(location.href)
    const own = new URLSearchParams()
    for (const [name, value] of Object.entries(model.query)) {
      for (const query of [address.searchParams, own]) value == null ? query.delete(name) : query.set(name, value)
    }
    link.href = `?${own}&theme=${theme}`
    link.style.visibility = own.size ? "" : "hidden"
    if (address.href != location.href) history.replaceState(history.state, "", address)
  }
  followTheme((name) => { theme = name; update() })
  model.on("query", update)
  return link
}

// The widget library's menus open on a click alone.
function openMenuByKey(event) {
  const [target] = event.composedPath()
  if (target.role != "combobox" || target.ariaExpanded == "true") return
  if (["Enter", "ArrowDown", "ArrowUp"].includes(event.key)) target.click()
}

export function render({model}) {
  // The browser would fetch the font's parts one by one, and lay out the page again after each.
  for (const face of document.fonts) if (face.family == "Roboto") face.load().catch(() => {})
  document.addEventListener("keydown", openMenuByKey)
  document.addEventListener("keydown", (event) => {
    const modified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey
    if (!ARROWS.includes(event.key) || modified || event.defaultPrevented) return
    const owner = event.composedPath().find((node) => node.matches?.(USES_KEYS))
    const vertical = ["ArrowUp", "ArrowDown"].includes(event.key)
    // The list of curves has no use for left and right, nor the row of tabs for up and down.
    if (owner && !(vertical ? owner.role == "tab" : owner.ariaLabel == "Curves")) return
    event.preventDefault()
    model.send_msg({key: event.key})
  })
  return element("div", {className: "tools"}, demoLink(model), presentationButton(model), ...helpDrawer(model))
}
