// Does a step, or prepares for the keys or the mouse to do it, and gives a stepState.
(action, target, text) => {
  const roots = [document];
  const all = [];
  for (const root of roots) {
    for (const element of root.querySelectorAll("*")) {
      all.push(element);
      if (element.shadowRoot) roots.push(element.shadowRoot);
    }
  }

  if (action === "scroll" && target === "end") {
    // Many apps scroll a large pane, and not the window.
    const isPane = (e) => e.clientHeight > innerHeight / 2 && /auto|scroll/.test(getComputedStyle(e).overflowY);
    for (const pane of [document.scrollingElement, ...all.filter(isPane)]) {
      pane?.scrollTo({top: pane.scrollHeight, behavior: "instant"});
    }
    return {};
  }

  let matches;
  try {
    if (/^[/(]/.test(target)) {
      const found = document.evaluate(target, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
      matches = Array.from({length: found.snapshotLength}, (_, i) => found.snapshotItem(i)).filter((n) => n instanceof Element);
    } else {
      matches = roots.flatMap((root) => [...root.querySelectorAll(target)]);
    }
  } catch {
    return {problem: "that is not a CSS selector or XPath", final: true};
  }
  if (matches.length === 0) return {problem: "nothing matches it"};
  // A styled checkbox is hidden, and its label is what shows.
  const isVisible = (e) => e.checkVisibility({visibilityProperty: true});
  const element = matches.find(isVisible) ?? (action === "click" && matches.flatMap((e) => [...e.labels ?? []]).find(isVisible));
  if (!element) return {problem: "what it matches is hidden"};
  if (action === "wait") return {};

  element.scrollIntoView({block: "center", inline: "center", behavior: "instant"});
  if (action === "scroll") return {};
  if (element.matches(":disabled")) return {problem: "what it matches is disabled"};

  if (action === "click") {
    const box = element.getClientRects()[0] ?? element.getBoundingClientRect();
    const x = box.left + box.width / 2, y = box.top + box.height / 2;
    if (element.contains(element.getRootNode().elementFromPoint(x, y))) return {mouse: true, x, y};
    // The mouse would hit what covers it.
    element.dispatchEvent(new MouseEvent("click", {bubbles: true, cancelable: true, composed: true}));
    return {};
  }

  const set = (value) => {
    element.value = value;
    for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, {bubbles: true, composed: true}));
    return element.value === value ? {} : {problem: "the field does not take that value", final: true};
  };
  if (element instanceof HTMLSelectElement) {
    const option = [...element.options].find((o) => o.value === text || o.label === text);
    return option ? set(option.value) : {problem: "the list has no such option"};
  }
  if (element.matches("input") && /^(checkbox|radio)/.test(element.type)) {
    const choice = matches.find((e) => e.value === text) ?? element;
    if (choice.checked !== (choice.value === text || !/^(|0|false|no|off)$/i.test(text))) choice.click();
    return {};
  }
  if (element.matches("input") && /^(date|time|month|week|color|range)/.test(element.type)) return set(text);
  element.focus(); // which makes some fields writable
  if (!element.matches(":read-write")) return {problem: "what it matches takes no text"};
  if (element.getRootNode().activeElement !== element) return {problem: "what it matches does not take the focus"};
  if (element.select) element.select();
  else getSelection().selectAllChildren(element);
  return {keys: true};
}
