// Scrolls through the page and back, for what loads or appears only once it is in view.
async (maxHeight) => {
  const scrollAndDraw = (top) => {
    scrollTo({top, left: 0, behavior: "instant"});
    return new Promise((done) => {
      requestAnimationFrame(() => setTimeout(done, 80));
      setTimeout(done, 1000);
    });
  };
  for (const image of document.querySelectorAll("img[loading=lazy i]")) image.loading = "eager";
  for (let top = 0; top < Math.min(maxHeight, document.documentElement.scrollHeight); top += innerHeight * 0.8) {
    await scrollAndDraw(top);
  }
  await scrollAndDraw(0);
}
