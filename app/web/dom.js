// Strings among `children` become text nodes, so no markup in them can take effect.
function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties)
  node.append(...children)
  return node
}

// Like `replaceChildren`, but nodes are updated in place. A replaced one would lose the keyboard's
// focus, and a click that has begun on it.
function redraw(parent, ...children) {
  children.forEach((fresh, index) => {
    const old = parent.childNodes[index]
    if (!old) return parent.append(fresh)
    if (old.nodeName != fresh.nodeName) return old.replaceWith(fresh)
    if (old instanceof Text) return Object.assign(old, {data: fresh.data})
    for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name)
    for (const {name, value} of fresh.attributes) old.setAttribute(name, value)
    Object.assign(old, {onclick: fresh.onclick, onkeydown: fresh.onkeydown})
    redraw(old, ...fresh.childNodes)
  })
  while (parent.childNodes.length > children.length) parent.lastChild.remove()
}

function follow(model, names, draw) {
  for (const name of names) model.on(name, draw)
  draw()
}

// Uploads and downloads end with the page, so it asks before it closes and owns up after a cut.
const underway = (window.spaUnderway ??= new Set())
const setUnderway = (kind, busy) => busy ? underway.add(kind) : underway.delete(kind)
