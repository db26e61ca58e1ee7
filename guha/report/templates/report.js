"use strict";
// Searches, filters and sorts the rules that the page already holds. It never makes HTML of text.

const PAGE = 25;
const list = document.getElementById("list");
const [search, attribute, confirmed, count, more] = ["search", "attribute", "confirmed", "count", "more"].map(
  (id) => document.getElementById(id),
);
const dots = new Map([...document.querySelectorAll("#overview g")].map((dot) => [dot.dataset.rank, dot]));
const rules = [...(list?.tBodies ?? [])].map((body) => ({
  body,
  text: folded(`${body.rows[0].cells[1].textContent} ${body.dataset.formula}`),
  attributes: JSON.parse(body.dataset.attributes),
  dot: dots.get(body.dataset.rank),
}));
let room = PAGE;

function folded(text) {
  return text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
}

function refresh() {
  const words = folded(search.value).split(/\s+/);
  let matches = 0;
  for (const rule of rules) {
    const wanted =
      words.every((word) => rule.text.includes(word)) &&
      (!attribute.value || rule.attributes.includes(attribute.value)) &&
      (!confirmed?.checked || "confirmed" in rule.body.dataset);
    matches += wanted;
    rule.body.hidden = !wanted || matches > room;
    rule.dot?.classList.toggle("faded", !wanted);
  }
  count.value = `${matches.toLocaleString("en")} of ${rules.length.toLocaleString("en")} rules`;
  more.hidden = matches <= room;
}

// Values are written as Python prints them.
const NAMED = { True: 1, False: 0, inf: Infinity, "-inf": -Infinity, None: null };

function valueOf(rule, column) {
  const text = rule.body.rows[0].cells[column].dataset.value;
  return Object.hasOwn(NAMED, text) ? NAMED[text] : Number.isNaN(Number(text)) ? text : Number(text);
}

function sortBy(heading) {
  const was = heading.getAttribute("aria-sort");
  const ascending = was ? was === "descending" : heading.cellIndex === 0;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
  for (const rule of rules) rule.key = valueOf(rule, heading.cellIndex);
  const order = (x, y) => ((x > y) - (x < y)) * (ascending ? 1 : -1);
  rules.sort((x, y) => (x.key === null) - (y.key === null) || order(x.key, y.key));
  list.append(...rules.map((rule) => rule.body));
  refresh();
}

function setOpen(body, open) {
  body.querySelector(".detail")?.remove();
  if (open) body.append(body.querySelector("template").content.cloneNode(true));
  body.querySelector("button").setAttribute("aria-expanded", open);
}

function reveal(rule) {
  if (rule.dot.classList.contains("faded")) search.form.reset();
  refresh();
  rule.body.hidden = false;
  setOpen(rule.body, true);
  rule.body.scrollIntoView({ block: "center" });
}

function offerAttributes() {
  const uses = new Map();
  for (const name of rules.flatMap((rule) => rule.attributes)) uses.set(name, (uses.get(name) ?? 0) + 1);
  for (const name of [...uses.keys()].sort(new Intl.Collator("en", { numeric: true }).compare)) {
    attribute.add(new Option(`${name} (${uses.get(name).toLocaleString("en")})`, name));
  }
}

if (list) {
  offerAttributes();
  search.form.addEventListener("submit", (event) => event.preventDefault());
  search.form.addEventListener("input", () => {
    room = PAGE;
    refresh();
  });
  more.addEventListener("click", () => {
    room += 4 * PAGE;
    refresh();
  });
  for (const button of list.tHead.querySelectorAll("button")) {
    button.addEventListener("click", () => sortBy(button.parentNode));
  }
  for (const rule of rules) {
    rule.body.rows[0].addEventListener("click", () => setOpen(rule.body, rule.body.rows.length === 1));
    rule.dot?.addEventListener("click", () => reveal(rule));
  }
  refresh();
}
