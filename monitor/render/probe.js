// Reports how far the page has come, as a pageState.
(waitFor) => {
  const roots = [document];
  let hash = 0;
  for (const root of roots) {
    for (const element of root.querySelectorAll("*")) {
      if (element.shadowRoot) roots.push(element.shadowRoot);
    }
    const text = (root.documentElement ?? root).textContent ?? "";
    for (let i = 0; i < text.length; i++) hash = (hash * 31 + text.charCodeAt(i)) | 0;
  }

  const state = {parsed: document.readyState !== "loading", loaded: document.readyState === "complete", hash};
  try {
    state.matched = waitFor !== "" && roots.some((root) => root.querySelector(waitFor));
  } catch {
    state.badSelector = true;
  }
  return state;
}
