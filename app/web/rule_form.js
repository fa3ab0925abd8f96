export function render({model}) {
  const form = element("div", {className: "form"})
  const fields = new Map()

  function add({name, label, help, options}) {
    const field = options
      ? element("select", {}, ...options.map(([value, text]) => new Option(text, value)))
      : element("input", {inputMode: "decimal", maxLength: 20})
    field.ariaLabel = label
    field.onchange = () => model.send_msg({name, text: field.value})
    form.append(element("label", {title: help}, label, field))
    fields.set(name, field)
    return field
  }

  function show(force) {
    form.hidden = !model.rules.length
    for (const rule of model.rules) {
      const field = fields.get(rule.name) ?? add(rule)
      if (rule.options) field.options[0].text = rule.proposed
      else field.placeholder = rule.proposed
      // An answer to an earlier change must not wipe out what is being typed.
      if (force || field.given != rule.value) field.value = field.given = rule.value
    }
  }

  follow(model, ["rules"], () => show(false))
  model.on("msg:custom", () => show(true))
  return form
}
