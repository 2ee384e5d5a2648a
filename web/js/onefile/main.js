// The one file's script. In it, each module of this directory replaces the module of the same name
// in the parent directory.

import { parsePage } from "./address.js";

const page = parsePage(location.href);
for (const { name, value } of page.documentElement.attributes) {
  document.documentElement.setAttribute(name, value);
}
document.documentElement.dataset.offline = "file";
document.title = page.title;
document.body.replaceWith(page.body);
if (document.getElementById("lab")) import("../host.js");
else import("../home.js");
