export function render({model}) {
  const list = element("dl")
  follow(model, ["items"], () => {
    redraw(list, ...model.items.map(({label, value, detail, help}) => element(
      "div", {title: help}, element("dt", {}, label), element("dd", {}, value),
      element("dd", {className: "detail", hidden: !detail}, detail),
    )))
  })
  return list
}
