// A browser does not say which page a heading falls on. So just before printing, the book is laid
// out as columns that are each the size of a page, and the contents are numbered from those.

/** @param {Window} view */
export function numberPagesForPrint(view) {
  view.addEventListener("beforeprint", () => numberPages(view));
}

/** @param {Window} view */
function numberPages(view) {
  const book = view.document;
  const forScreen = book.querySelector("style[media=screen]");
  const forPrint = book.querySelector("style[media=print]");
  const links = [...book.querySelectorAll("nav a")];
  const { scrollX, scrollY } = view;

  // The numbers take room, which must be there while the pages are measured.
  for (const link of links) {
    link.setAttribute("data-page", "00");
  }
  forScreen?.setAttribute("media", "not all");
  forPrint?.setAttribute("media", "all");
  book.documentElement.classList.add("measured");

  squeezeWideTables(book);
  fitReferenceOnOnePage(book);

  const { left, width } = book.body.getBoundingClientRect();
  const pages = links.map((link) => {
    const target = book.getElementById(link.getAttribute("href")?.slice(1) ?? "");
    const box = (target?.querySelector("h3") ?? target)?.getClientRects()[0];
    return box ? String(1 + Math.floor((box.left + 1 - left) / width)) : "";
  });

  book.documentElement.classList.remove("measured");
  forPrint?.setAttribute("media", "print");
  forScreen?.setAttribute("media", "screen");
  view.scrollTo(scrollX, scrollY);
  links.forEach((link, at) => {
    link.setAttribute("data-page", pages[at] ?? "");
  });
}

/** @param {Document} book */
function squeezeWideTables(book) {
  const isWide = (/** @type {Element} */ table) =>
    (table.getClientRects()[0]?.width ?? 0) > (table.parentElement?.clientWidth ?? 0) + 1;
  for (const table of [...book.querySelectorAll(".scroll > table")].filter(isWide)) {
    table.classList.add("squeezed");
  }
}

/**
 * It was filled by an estimate, and this device's fonts may be wider.
 * @param {Document} book
 */
function fitReferenceOnOnePage(book) {
  const columns = /** @type {HTMLElement | null} */ (book.querySelector(".reference .columns"));
  for (const size of ["7.6pt", "7pt", "6.5pt", "6pt"]) {
    if (columns && columns.getClientRects().length > 1) {
      columns.style.setProperty("--fitted", size);
    }
  }
}
