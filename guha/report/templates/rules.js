// The rules that packing.py stored: reading, filtering and sorting them. A rule is its number, from 0.

async function inflated(script) {
  const text = atob(script.textContent);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
}

async function loadRules() {
  const [description, packed] = await Promise.all([...document.querySelectorAll(".packed")].map(inflated));
  const [rules, buffer] = await Promise.all([description.json(), packed.arrayBuffer()]);
  let plane = 0;
  const nextPlane = () => new Uint8Array(buffer, rules.count * plane++, rules.count);
  const arrays = rules.widths.map((width) => joined(Array.from({ length: width }, nextPlane)));
  for (const clause of rules.clauses) clause.ids = clause.ids.map((at) => arrays[at]);
  for (const column of [...rules.columns, ...rules.clauses.map((clause) => clause.link)]) {
    column.codes = arrays[column.codes];
  }
  return { ...rules, confirmed: arrays[rules.confirmed] };
}

// Numbers from their bytes, the lowest first.
function joined(planes) {
  if (planes.length === 1) return planes[0];
  const numbers = new (planes.length === 2 ? Uint16Array : Uint32Array)(planes[0]);
  for (let byte = 1; byte < planes.length; byte++) {
    const plane = planes[byte];
    for (let at = 0; at < numbers.length; at++) numbers[at] |= plane[at] << (8 * byte);
  }
  return numbers;
}

const textOf = (column, rule) => column.texts[column.codes[rule]];

// The words of a cedent, as the items that "and" joins.
function conjuncts(clause, rule) {
  const items = [];
  let previous;
  for (const ids of clause.ids) {
    const literal = clause.literals[ids[rule]];
    if (!literal) break;
    const goesOn = literal.disjunction && literal.disjunction === previous?.disjunction;
    items.push(goesOn ? `${items.pop()}, or ${literal.words}` : literal.words);
    previous = literal;
  }
  return items.length || !clause.ifEmpty ? items : [clause.ifEmpty];
}

// Words between spaces, so that "male" is no part of "female". Chinese and Japanese have no spaces of their own.
function wholeWords(text) {
  const folded = text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
  const words = folded.match(/[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}]|-?\d+(\.\d+)?(?![\p{L}_])|((?![\p{sc=Han}\p{sc=Hira}\p{sc=Kana}])[\p{L}\p{M}\p{N}_])+|[^\s(),.]/gu);
  return words ? ` ${words.join(" ")} ` : "";
}

// Each test has to pass for some literal of a rule.
function literalTests({ search, outcome, attribute, category }) {
  const phrases = search.split(/, | and | & |,$/).map(wholeWords).filter(Boolean);
  const tests = phrases.map((phrase) => (literal) => {
    literal.searched ??= wholeWords(literal.words) + wholeWords(literal.formula);
    return literal.searched.includes(phrase);
  });
  if (outcome) tests.push((literal, clause) => clause.isOutcome && literal.words === outcome);
  if (attribute) {
    const includesCategory = (literal) => literal.categories.includes(+category) !== literal.negated;
    tests.push((literal) => literal.attribute === +attribute && (!category || includesCategory(literal)));
  }
  return tests;
}

function matching(rules, filters) {
  let wanted = filters.confirmed ? rules.confirmed : new Uint8Array(rules.count).fill(1);
  for (const test of literalTests(filters)) {
    const passed = new Uint8Array(rules.count);
    for (const clause of rules.clauses) {
      const passes = Uint8Array.from(clause.literals, (literal) => literal && test(literal, clause));
      if (passes.includes(1)) for (const ids of clause.ids) mark(passed, wanted, passes, ids);
    }
    wanted = passed;
  }
  return where(wanted);
}

function mark(passed, wanted, passes, ids) {
  for (let rule = 0; rule < ids.length; rule++) passed[rule] |= wanted[rule] & passes[ids[rule]];
}

function where(flags) {
  const found = new Uint32Array(flags.length);
  let count = 0;
  for (let at = 0; at < flags.length; at++) if (flags[at]) found[count++] = at;
  return found.subarray(0, count);
}

// A counting sort by a column's codes. Ties keep their order, and undefined values, with code 0, go last.
function sorted(found, { codes, texts }, descending) {
  const keys = Uint32Array.from(texts, (_, code) => (!code ? texts.length : descending ? texts.length - code : code));
  const starts = new Uint32Array(texts.length + 2);
  for (let at = 0; at < found.length; at++) starts[keys[codes[found[at]]] + 1]++;
  for (let key = 1; key < starts.length; key++) starts[key] += starts[key - 1];
  const order = new Uint32Array(found.length);
  for (let at = 0; at < found.length; at++) order[starts[keys[codes[found[at]]]]++] = found[at];
  return order;
}

function csvOf(rules, found) {
  const clauses = rules.clauses.filter((clause) => clause.ids.length || clause.ifEmpty);
  const cell = (text) => spreadsheetCell(text, ",");
  // A spreadsheet reads a number only without its thousands' commas.
  const cells = rules.columns.map(({ texts, style }) =>
    texts.map((text, code) => (code ? cell(style === "text" ? text : text.replaceAll(",", "")) : "")),
  );
  const headings = ["#", ...clauses.map((clause) => clause.role), ...rules.columns.map((column) => column.title)];
  const bracketed = (item, _, items) => (items.length > 1 && item.includes(", or ") ? `(${item})` : item);
  const line = (rule) => {
    const words = clauses.map((clause) => cell(conjuncts(clause, rule).map(bracketed).join(" and ")));
    return `${[rule + 1, ...words, ...rules.columns.map(({ codes }, at) => cells[at][codes[rule]])]}\n`;
  };
  // Without the byte-order mark, Excel misreads accents.
  return new Blob([`\ufeff${headings.map(cell)}\n`, Array.from(found, line).join("")], { type: "text/csv" });
}
