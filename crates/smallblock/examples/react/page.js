// The legacy renderer needs no streams or other host objects.
import { createElement as h } from "react";
import { renderToString } from "./node_modules/react-dom/cjs/react-dom-server-legacy.browser.production.js";

const Item = ({ number }) => h("li", { className: number % 2 ? "odd" : "even" }, `Item ${number}`);
const Page = ({ page }) =>
  h("main", null, h("h1", null, `Page ${page}`), h("ul", null, Array.from({ length: 50 }, (_, i) => h(Item, { key: i, number: page + i }))));

globalThis.render = (page) => renderToString(h(Page, { page }));
