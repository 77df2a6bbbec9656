// Stops what moves, so that two pictures of one page are the same, and gives the page's height.
() => {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync("* { caret-color: transparent !important }");
  const roots = [document];
  for (const root of roots) {
    root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
    for (const element of root.querySelectorAll("*")) {
      if (element.shadowRoot) roots.push(element.shadowRoot);
      if (element instanceof SVGSVGElement) {
        element.pauseAnimations();
        element.setCurrentTime(0);
      }
    }
    for (const animation of root.getAnimations()) {
      try {
        animation.finish();
      } catch {
        animation.cancel(); // it has no end
      }
    }
  }
  return Math.max(document.documentElement.scrollHeight, document.body?.scrollHeight ?? 0);
}
