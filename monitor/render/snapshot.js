// Gives the page as HTML that says the same without its scripts, or "" if that is over limit.
// What steps have typed may be secret, and is left out of the controls.
(url, limit, typed) => {
  // In a document without a window, copies run no code and load nothing.
  const inert = document.implementation.createHTMLDocument();
  const leftOut = "script, noscript, base, meta[charset], meta[http-equiv=content-type i]";

  // Shadow trees take the place that they have on the screen.
  const childrenOf = (node) => {
    if (node instanceof HTMLTextAreaElement) return [];
    const assigned = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
    return assigned.length > 0 ? assigned : (node.shadowRoot ?? node).childNodes;
  };
  // The state of a control is not in its attributes, once a script or a step has changed it.
  const copyOf = (node) => {
    const copy = inert.importNode(node);
    if (node instanceof HTMLInputElement) {
      if (node.type === "checkbox" || node.type === "radio") copy.toggleAttribute("checked", node.checked);
      else if (node.type === "password" || typed.includes(node.value)) copy.removeAttribute("value");
      else if (node.type !== "file" && node.value !== node.defaultValue) copy.setAttribute("value", node.value);
    } else if (node instanceof HTMLOptionElement) {
      const list = node.closest("select");
      const isFirstByDefault = node.index === 0 && !node.defaultSelected && !list?.multiple;
      copy.toggleAttribute("selected", node.selected && !isFirstByDefault);
    } else if (node instanceof HTMLTextAreaElement && !typed.includes(node.value)) {
      copy.textContent = node.value;
    }
    return copy;
  };
  const root = inert.importNode(document.documentElement);
  const todo = [[document.documentElement, root]];
  for (const [original, copy] of todo) {
    for (const child of childrenOf(original)) {
      if (!(child instanceof Element && child.matches(leftOut))) {
        todo.push([child, copy.appendChild(copyOf(child))]);
      }
    }
  }

  const head = root.querySelector("head") ?? root;
  const prepend = (name, attribute, value) => {
    const element = inert.createElement(name);
    element.setAttribute(attribute, value);
    head.prepend(element);
  };
  // Links are resolved against the address asked for, and scripts may have left it.
  const base = document.baseURI.split("#")[0];
  if (base !== url) prepend("base", "href", base);
  prepend("meta", "charset", "utf-8");

  const html = "<!DOCTYPE html>\n" + root.outerHTML;
  return html.length > limit ? "" : html.toWellFormed();
}
