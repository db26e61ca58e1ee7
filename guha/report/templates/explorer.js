// The overview and the list of rules. Both are drawn from one state, which the browser's history keeps.

const PAGE = 25;
const MOST_PRINTED = 500;
const MOST_DOTS = 1500; // of the first matches, of the later ones, and of the rules that do not match
const REACH = 14; // how far from a dot a click may land, in pixels
const LEAD_RADIUS = 10;
const FILTERS = { search: "", outcome: "", attribute: "", category: "", confirmed: false };
const grouped = (count) => count.toLocaleString("en");

class Explorer {
  constructor(rules) {
    this.rules = rules;
    this.axes = rules.columns.filter((column) => column.places);
    this.state = { ...FILTERS, dot: null, sort: 0, descending: false, room: PAGE, open: [], page: rules.checksum };
    this.offerChoices();
    this.listen();
    this.restore(history.state);
    byId("rules").removeAttribute("aria-busy");
  }

  change(changes, how = "pushState") {
    this.state = { ...this.state, ...changes };
    history[how](this.state, "");
    this.show();
  }

  // A link within the page starts an entry of the history with no state, and a file that was written anew may
  // find that of other rules.
  restore(state) {
    this.change(state?.page === this.state.page ? state : {}, "replaceState");
  }

  offerChoices() {
    const { clauses, attributes } = this.rules;
    const literalsOf = (some) => some.flatMap((clause) => clause.literals.slice(1));
    const outcomes = literalsOf(clauses.filter((clause) => clause.isOutcome)).map((literal) => literal.words);
    for (const words of new Set(outcomes)) byId("outcome").add(new Option(words, words));
    const used = [...new Set(literalsOf(clauses).map((literal) => literal.attribute))];
    const { compare } = new Intl.Collator("en", { numeric: true });
    used.sort((one, other) => compare(attributes[one].name, attributes[other].name));
    for (const at of used) byId("attribute").add(new Option(attributes[at].name, at));
  }

  listen() {
    byId("search").form.addEventListener("submit", (event) => event.preventDefault());
    for (const name of Object.keys(FILTERS)) {
      byId(name)?.addEventListener("input", ({ target }) => {
        const changes = { [name]: name === "confirmed" ? target.checked : target.value, dot: null, room: PAGE };
        if (name === "attribute") changes.category = "";
        // Back undoes a search as a whole, and not letter by letter.
        const goesOn = name === "search" && this.state.search && target.value;
        this.change(changes, goesOn ? "replaceState" : "pushState");
      });
    }
    for (const button of byId("list").tHead.querySelectorAll("button")) {
      const sort = button.parentNode.cellIndex;
      button.onclick = () => this.change({ sort, descending: sort === this.state.sort ? !this.state.descending : sort > 0 });
    }
    byId("more").onclick = () => {
      const { room } = this.state;
      this.change({ room: room + 4 * PAGE }, "replaceState");
      byId("list").tBodies[room].querySelector("button").focus({ preventScroll: true });
    };
    byId("dot").onclick = () => this.change({ dot: null });
    byId("csv").onclick = () => download("rules.csv", URL.createObjectURL(csvOf(this.rules, this.listed)));
    byId("dots").closest(".frame").onclick = (event) => this.choose(this.dotAt(event));
    addEventListener("popstate", ({ state }) => this.restore(state));
    // Listening in the capture phase lists the rules before their tables are fitted to the paper.
    addEventListener("beforeprint", () => this.showList(Math.max(MOST_PRINTED, this.state.room), true), true);
    addEventListener("afterprint", () => this.showList(this.state.room));
  }

  show() {
    const { rules, state } = this;
    const found = matching(rules, state);
    const isAtDot = (rule) => this.axes.every(({ codes }) => codes[rule] === codes[state.dot]);
    const listed = state.dot === null ? found : found.filter(isAtDot);
    if (state.sort) this.listed = sorted(listed, rules.columns[state.sort - 2], state.descending);
    else this.listed = state.descending ? listed.toReversed() : listed;
    this.showFilters();
    this.showDots(found);
    this.showList(state.room);
  }

  showFilters() {
    const { rules, state } = this;
    const category = byId("category");
    category.length = 1;
    rules.attributes[state.attribute]?.labels.forEach((label, at) => category.add(new Option(label, at)));
    category.disabled = !state.attribute;
    const stated = [];
    for (const name of Object.keys(FILTERS).filter(byId)) {
      const control = byId(name);
      control[name === "confirmed" ? "checked" : "value"] = state[name];
      const chosen = control.selectedOptions?.[0]?.text ?? control.value;
      if (state[name]) stated.push(name === "confirmed" ? "Confirmed only." : `${control.ariaLabel}: ${chosen}.`);
    }
    if (state.dot !== null) stated.push("At one dot of the overview.");
    byId("criteria").textContent = stated.join(" ");
    byId("dot").hidden = state.dot === null;
    byId("count").value = `${grouped(this.listed.length)} of ${grouped(rules.count)} rules`;
    for (const heading of byId("list").tHead.rows[0].cells) {
      heading.ariaSort = heading.cellIndex !== state.sort ? null : state.descending ? "descending" : "ascending";
    }
  }

  showList(room, isPrinted = false) {
    const { listed } = this;
    const list = byId("list");
    for (const body of [...list.tBodies]) body.remove();
    list.append(...Array.from(listed.subarray(0, room), (rule) => this.rowOf(rule)));
    byId("nothing").hidden = listed.length > 0;
    byId("more").hidden = listed.length <= room;
    byId("unlisted").hidden = !isPrinted || listed.length <= room;
    byId("unlisted").textContent =
      `Printed: the first ${grouped(room)} of these ${grouped(listed.length)} rules. The page can save them all as CSV.`;
  }

  rowOf(rule) {
    const { clauses, columns, listed } = this.rules;
    const lines = clauses.flatMap((clause) =>
      conjuncts(clause, rule).flatMap((words, at) => [
        element("i", {}, at ? "and" : textOf(clause.link, rule)),
        " ",
        element("span", {}, words),
        " ",
      ]),
    );
    const button = element("button", { type: "button" }, element("span", { class: "clauses" }, ...lines));
    const figures = columns.slice(0, listed).map((each) => element("td", { "data-label": each.title }, textOf(each, rule)));
    const row = element("tr", { class: "summary" }, element("td", {}, rule + 1), element("td", { class: "words" }, button), ...figures);
    const body = element("tbody", {}, row);
    const showDetail = () => {
      const isOpen = this.state.open.includes(rule);
      button.ariaExpanded = isOpen;
      body.rows[1]?.remove();
      if (isOpen) body.append(element("tr", { class: "detail" }, this.detailOf(rule)));
    };
    row.onclick = () => {
      const others = this.state.open.filter((each) => each !== rule);
      this.state.open = button.ariaExpanded === "true" ? others : [...others, rule];
      history.replaceState(this.state, "");
      showDetail();
    };
    showDetail();
    return body;
  }

  detailOf(rule) {
    const { details, columns, listed } = this.rules;
    const cell = element("td", { colspan: listed + 2 });
    if (rule in details) {
      cell.innerHTML = details[rule];
      addTools(cell);
    } else {
      const item = (column) => element("div", {}, element("dt", {}, column.title), element("dd", {}, textOf(column, rule)));
      cell.append(element("dl", { class: "measures" }, ...columns.map(item)), byId("undrawn").content.cloneNode(true));
    }
    return cell;
  }

  // In percent of the plot, from its top left corner; null if a value is undefined.
  placeOf(rule) {
    const [x, y] = [this.axes[0], this.axes.at(-1)].map(({ places, codes }) => places[codes[rule]]);
    return x === null || y === null ? null : [x, 100 - y];
  }

  showDots(found) {
    const { rules, state } = this;
    const isPlaced = (rule) => this.placeOf(rule) !== null;
    const circle = (rule, r, kind) => {
      const [x, y] = this.placeOf(rule);
      return element("circle", { cx: `${x}%`, cy: `${y}%`, r, class: kind ?? (rules.confirmed[rule] ? "good" : "first") });
    };
    const dot = (rule) => {
      if (rule >= rules.leading) return circle(rule, 4);
      const [x, y] = this.placeOf(rule);
      const number = element("text", { x: `${x}%`, y: `${y}%`, dy: ".35em" }, rule + 1);
      return element("g", { class: "lead" }, circle(rule, LEAD_RADIUS), number);
    };
    const later = found.subarray(MOST_DOTS);
    this.dots = [...found.subarray(0, MOST_DOTS), ...evenly(later.length).map((at) => later[at])].filter(isPlaced);
    const others = found.length < rules.count ? evenly(rules.count).filter(isPlaced) : [];
    byId("dots").replaceChildren(
      ...others.map((rule) => circle(rule, 2.5, "usual")),
      ...this.dots.toReversed().map(dot),
      ...(state.dot === null ? [] : [circle(state.dot, LEAD_RADIUS + 3, "ring")]),
    );
    byId("filtered-out").hidden = !others.length;
    byId("sampled").hidden = later.length <= MOST_DOTS;
  }

  // A numbered dot hides what lies under it. Of the others, the nearest was meant.
  dotAt({ clientX, clientY }) {
    const box = byId("dots").ownerSVGElement.getBoundingClientRect();
    const distances = this.dots.map((rule) => {
      const [x, y] = this.placeOf(rule);
      return Math.hypot(box.x + (box.width * x) / 100 - clientX, box.y + (box.height * y) / 100 - clientY);
    });
    const covering = this.dots.find((rule, at) => rule < this.rules.leading && distances[at] <= LEAD_RADIUS);
    return covering ?? this.dots[distances.indexOf(Math.min(REACH, ...distances))];
  }

  choose(rule) {
    if (rule === undefined) return;
    this.change({ dot: rule, open: [rule], room: PAGE });
    byId("rules").scrollIntoView();
    byId("list").querySelector("tbody button").focus({ preventScroll: true });
  }
}

// Up to MOST_DOTS positions below `count`, equally far apart.
function evenly(count) {
  const length = Math.min(count, MOST_DOTS);
  return Array.from({ length }, (_, at) => Math.floor((at * count) / length));
}

if (byId("list")) loadRules().then((rules) => new Explorer(rules));
