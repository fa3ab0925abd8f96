export function render({model}) {
  const box = element("textarea", {
    readOnly: true, spellcheck: false, ariaLabel: model.action, className: model.code ? "code" : "",
  })
  const button = element("button", {}, model.action)
  button.onclick = () => {
    box.select()
    // navigator.clipboard is missing on a lab server without HTTPS.
    button.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C"
    setTimeout(() => { button.textContent = model.action }, 2000)
  }
  follow(model, ["text"], () => {
    box.value = model.text
    button.disabled = !model.text
  })
  return element("div", {className: "copy"}, box, button)
}
