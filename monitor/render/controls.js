// Numbers the controls that can be seen, in an attribute.
(attribute) => {
  const roots = [document];
  let count = 0;
  for (const root of roots) {
    for (const element of root.querySelectorAll("*")) {
      if (element.shadowRoot) roots.push(element.shadowRoot);
      if (!element.matches("input, button, select, textarea")) continue;
      if (element.checkVisibility({visibilityProperty: true})) element.setAttribute(attribute, ++count);
      else element.removeAttribute(attribute);
    }
  }
}
