// Filters and paginates the overview's rows. Only the current page is in the DOM.
"use strict";

const ROWS_PER_PAGE = 20;

function normalizeText(text) {
  return text.toLowerCase().replace(/\s+/g, " ").trim();
}

// A phrase matches only at a word start, so "3 of 4" does not match "13 of 40". An ablation's id matches its main row.
function createMatcher(phrase) {
  const pattern = new RegExp(`(?<![\\p{L}\\p{N}])${phrase.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}`, "u");
  return (row) => pattern.test(row.text) || phrase.startsWith(`${row.id.toLowerCase()}:`);
}

// Passes the filters on to the other pages, whose "All rows" link restores them.
function updateLinks() {
  const searchParams = new URLSearchParams(location.search);
  searchParams.delete("row");
  for (const link of document.querySelectorAll("a[data-keeps-filters], .rows td a")) link.search = searchParams;
}

function initRowTable(container) {
  const rows = JSON.parse(container.querySelector("script").textContent);
  const form = container.querySelector("form");
  const selects = [...form.querySelectorAll("select")];
  const [previousButton, nextButton] = container.querySelectorAll("[data-turn]");
  const familyName = container.parentElement.querySelector("h2").id.replace(/-rows$/, "");
  for (const row of rows) row.text = normalizeText([row.id, row.detail, ...row.cells].join(" | "));

  // The URL stores the filters and the page, so that they survive a reload and can be shared.
  const fields = [form.elements.search, ...selects];
  const searchParams = new URLSearchParams(location.search);
  for (const field of fields) field.value = searchParams.get(`${familyName}.${field.name}`) ?? "";
  for (const select of selects) if (select.selectedIndex < 0) select.value = "";
  let page = Math.max(parseInt(searchParams.get(`${familyName}.page`)) || 0, 0);

  // Returns the matching rows and, for each select, the number of rows that each of its options would match.
  function filterRows() {
    const phrases = form.elements.search.value.replaceAll('"', "").split(",");
    const matchers = phrases.map(normalizeText).filter(Boolean).map(createMatcher);
    const chosen = selects.map((select) => select.value);
    const counts = selects.map(() => new Map());
    const matchingRows = [];
    for (const row of rows) {
      if (!matchers.every((matches) => matches(row))) continue;
      const failedAxes = chosen.flatMap((value, axis) => (value && !row.axes[axis].includes(value) ? [axis] : []));
      if (failedAxes.length > 1) continue;
      if (!failedAxes.length) matchingRows.push(row);
      for (const axis of failedAxes.length ? failedAxes : chosen.keys()) {
        for (const value of row.axes[axis]) counts[axis].set(value, (counts[axis].get(value) ?? 0) + 1);
      }
    }
    return { matchingRows, counts };
  }

  function createTableRow({ id, link, detail, cells: [episode, ...others] }) {
    const tr = document.createElement("tr");
    tr.classList.toggle("visited", id === searchParams.get("row"));
    tr.insertCell().append(Object.assign(document.createElement("a"), { href: link, textContent: episode }));
    for (const text of others) tr.insertCell().textContent = text;
    tr.lastChild.append(Object.assign(document.createElement("small"), { className: "quiet", textContent: detail }));
    return tr;
  }

  function renderTable() {
    const { matchingRows, counts } = filterRows();
    selects.forEach((select, axis) => {
      select.classList.toggle("chosen", select.value !== "");
      for (const option of [...select.options].slice(1)) {
        option.textContent = `${option.value} (${counts[axis].get(option.value) ?? 0})`;
      }
    });
    const lastPage = Math.max(Math.ceil(matchingRows.length / ROWS_PER_PAGE) - 1, 0);
    page = Math.min(page, lastPage);
    const start = page * ROWS_PER_PAGE;
    const pageRows = matchingRows.slice(start, start + ROWS_PER_PAGE);
    container.querySelector("tbody").replaceChildren(...pageRows.map(createTableRow));
    const range = pageRows.length < matchingRows.length ? `; showing ${start + 1} to ${start + pageRows.length}` : "";
    container.querySelector("output").textContent = `${matchingRows.length} of ${rows.length} rows${range}`;
    previousButton.disabled = page === 0;
    nextButton.disabled = page === lastPage;
    updateLinks();
  }

  function goToPage(pageIndex) {
    page = pageIndex;
    const url = new URL(location);
    url.searchParams.delete("row");
    for (const [name, value] of [...fields.map((field) => [field.name, field.value]), ["page", page]]) {
      if (value) url.searchParams.set(`${familyName}.${name}`, value);
      else url.searchParams.delete(`${familyName}.${name}`);
    }
    history.replaceState(null, "", url);
    renderTable();
  }

  form.addEventListener("input", () => goToPage(0));
  form.addEventListener("reset", () => setTimeout(goToPage, 0, 0)); // The fields are cleared after this event.
  form.addEventListener("submit", (event) => event.preventDefault());
  for (const button of [previousButton, nextButton]) {
    button.addEventListener("click", () => goToPage(page + Number(button.dataset.turn)));
  }
  const visitedIndex = filterRows().matchingRows.findIndex((row) => row.id === searchParams.get("row"));
  if (visitedIndex >= 0) page = Math.floor(visitedIndex / ROWS_PER_PAGE);
  renderTable();
}

document.querySelectorAll(".rows").forEach(initRowTable);
