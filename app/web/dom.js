// Strings among `children` become text nodes, so no markup in them can take effect.
function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties)
  node.append(...children)
  return node
}

function follow(model, names, draw) {
  for (const name of names) model.on(name, draw)
  draw()
}
