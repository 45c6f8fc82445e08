/// <reference lib="dom" />
/** The page's script. After a change in this folder, run `deno task page`. */
import { render } from "preact";
import { App } from "./app.tsx";

// The first click of a double-click changes the page. The second must not act on whatever is then under the pointer.
let clicked: EventTarget | null;
addEventListener("click", (event) => {
  if (event.detail > 1 && event.target !== clicked) {
    event.preventDefault();
    event.stopPropagation();
  } else clicked = event.target;
}, { capture: true });

addEventListener("keydown", (event) => {
  const search = document.querySelector<HTMLElement>("input[type=search]");
  if (event.key !== "/" || !search || event.target === search) return;
  event.preventDefault();
  search.focus();
});

render(<App />, document.body.appendChild(document.createElement("div")));
