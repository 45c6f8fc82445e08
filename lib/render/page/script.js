// Opens a part's text. It was escaped when the page was made, so it is copied as nodes.
const dialog = document.querySelector("dialog");

document.addEventListener("click", ({ target }) => {
  const tile = target.closest("[data-part]");
  if (!tile) return;
  const { content } = document.getElementById(`part-${tile.dataset.part}`);
  dialog.lastElementChild.replaceChildren(content.cloneNode(true));
  dialog.showModal();
});
