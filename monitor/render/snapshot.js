// Gives the page as HTML that says the same without its scripts, or "" if that is over limit.
(url, limit) => {
  // In a document without a window, copies run no code and load nothing.
  const inert = document.implementation.createHTMLDocument();
  const leftOut = "script, noscript, base, meta[charset], meta[http-equiv=content-type i]";

  // Shadow trees take the place that they have on the screen.
  const childrenOf = (node) => {
    const assigned = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
    return assigned.length > 0 ? assigned : (node.shadowRoot ?? node).childNodes;
  };
  const root = inert.importNode(document.documentElement);
  const todo = [[document.documentElement, root]];
  for (const [original, copy] of todo) {
    for (const child of childrenOf(original)) {
      if (!(child instanceof Element && child.matches(leftOut))) {
        todo.push([child, copy.appendChild(inert.importNode(child))]);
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
