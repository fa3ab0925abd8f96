const TEXT_FIELDS = "textarea, input:not([type=range], [type=checkbox], [type=radio], [type=file], [aria-hidden=true])"
const COMMAND = /Mac|iP/.test(navigator.platform) ? "⌘" : "Ctrl+"
const BUTTONS = [["Undo", "↶", `${COMMAND}Z`], ["Redo", "↷", `${COMMAND}Shift+Z`]]

function commandOf(event) {
  if (!(event.ctrlKey || event.metaKey) || event.altKey || event.composedPath()[0].matches?.(TEXT_FIELDS)) return null
  const key = event.key.toLowerCase()
  if (key == "z") return event.shiftKey ? "Redo" : "Undo"
  return key == "y" && event.ctrlKey ? "Redo" : null
}

// After its first click, a button of the class "once" acts on something else, such as the next tooth.
function ignoreSecondClick(event) {
  if (event.detail > 1 && event.composedPath().some((node) => node.classList?.contains("once"))) event.stopPropagation()
}

export function render({model}) {
  // All that a slider does between two of these is one step.
  const begin = (event) => event.repeat || model.send_msg("gesture")
  document.addEventListener("pointerdown", begin, true)
  document.addEventListener("keydown", begin, true)
  document.addEventListener("click", ignoreSecondClick, true)
  document.addEventListener("keydown", (event) => {
    const command = commandOf(event)
    if (!command) return
    event.preventDefault()
    model.send_msg(command)
  })

  const buttons = BUTTONS.map(([name, arrow]) => element(
    "button", {ariaLabel: name, onclick: () => model.send_msg(name)},
    element("b", {}, arrow), element("span", {}, name, element("small")),
  ))
  follow(model, ["steps"], () => BUTTONS.forEach(([name, , keys], index) => {
    const step = model.steps[index], button = buttons[index]
    button.disabled = !step
    button.title = step ? `${name} ${step[1]} (${keys})` : `Nothing to ${name.toLowerCase()}`
    button.querySelector("small").textContent = step?.[0] ?? ""
  }))
  return element("div", {}, ...buttons)
}
