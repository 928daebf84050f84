// Shows only the entries that hold every word typed. Without scripts, the box stays hidden.
const box = /** @type {HTMLInputElement} */ (document.querySelector("nav input"));

/** @returns {void} */
function search() {
  const words = box.value.toLowerCase().split(/\s+/);
  for (const entry of document.querySelectorAll("article, .written")) {
    const text = (entry.textContent ?? "").toLowerCase();
    entry.toggleAttribute("hidden", !words.every((word) => text.includes(word)));
  }
  for (const chapter of document.querySelectorAll("main section:not(.written)")) {
    chapter.toggleAttribute("hidden", !chapter.querySelector("article:not([hidden])"));
  }
  for (const link of document.querySelectorAll("nav a")) {
    const target = document.getElementById(link.getAttribute("href")?.slice(1) ?? "");
    link.parentElement?.toggleAttribute("hidden", !!target?.closest("[hidden]"));
  }
  const isAnyShown = !!document.querySelector("main section:not([hidden])");
  document.querySelector("#nothing")?.toggleAttribute("hidden", isAnyShown);
}

box.hidden = false;
box.addEventListener("input", search);
