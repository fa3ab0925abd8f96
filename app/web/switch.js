export function render({model}) {
  const buttons = model.labels.map((label) => element(
    "button", {ariaPressed: String(label == model.chosen), onclick: () => model.send_msg(label)}, label,
  ))
  return element("div", {className: "segments", role: "group"}, ...buttons)
}
