"use strict";
// What the other scripts share. Users' text only ever enters the page as text, or as HTML that Python escaped.

const byId = (id) => document.getElementById(id);
const FORMULA_START = new RegExp(document.body.dataset.formulaStart, "g");
const FIGURE = /^[-−]?([\d,.]+(e[-+]\d+)?%?( \([-−<>\d,.%e+∞ to]*\))?)?$/;

function element(tag, attributes, ...children) {
  const isDrawn = ["g", "circle", "text"].includes(tag);
  const made = isDrawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// A spreadsheet runs a cell that starts like a formula; after an apostrophe it is text.
const spreadsheetText = (text) => (FIGURE.test(text) ? text : text.replace(FORMULA_START, "$1'$2"));

function spreadsheetCell(text, separator) {
  const safe = spreadsheetText(text);
  return safe.includes(separator) || safe.includes('"') ? `"${safe.replaceAll('"', '""')}"` : safe;
}

function download(name, href) {
  element("a", { download: name, href }).click();
}
