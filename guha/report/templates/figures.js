// Saving charts, copying tables, and fitting tables to the paper.

const PAPER_WIDTH = 680; // in pixels: A4 within its margins

function addTools(root) {
  for (const figure of root.querySelectorAll("figure")) {
    const table = figure.querySelector("table");
    const tools = element("p", { class: "tools" });
    if (table) tools.append(tool("Copy table", "Copied", () => copyTable(figure, table)));
    if (!table || figure.matches(".heat")) tools.append(tool("Save chart", "Saved", () => saveChart(figure)));
    figure.append(tools);
    // The keyboard can scroll only what it can reach.
    figure.querySelector(".scroll")?.setAttribute("tabindex", 0);
  }
}

function tool(label, done, action) {
  const button = element("button", { type: "button", "aria-live": "polite" }, label);
  button.addEventListener("click", async () => {
    button.textContent = await action().then(() => done, () => "The browser did not allow that");
    setTimeout(() => (button.textContent = label), 2000);
  });
  return button;
}

const captionOf = (figure) => figure.querySelector("figcaption")?.textContent ?? figure.querySelector("img")?.alt;

// The copy has no colours, so that it reads on white paper whatever the screen's theme.
async function copyTable(figure, table) {
  const rows = [...table.rows].map((row) => [...row.cells].map((cell) => cell.textContent.trim()));
  const cellOf = (text, row) => element(row ? "td" : "th", {}, spreadsheetText(text));
  const copy = element(
    "table",
    {},
    element("caption", {}, spreadsheetText(captionOf(figure))),
    ...rows.map((texts, row) => element("tr", {}, ...texts.map((text) => cellOf(text, row)))),
  );
  const lines = rows.map((texts) => texts.map((text) => spreadsheetCell(text, "\t")).join("\t"));
  const forms = { "text/html": copy.outerHTML, "text/plain": lines.join("\n") };
  const blobs = Object.entries(forms).map(([type, text]) => [type, new Blob([text], { type })]);
  await navigator.clipboard.write([new ClipboardItem(Object.fromEntries(blobs))]);
}

async function saveChart(figure) {
  const source = figure.querySelector("img")?.src ?? (await pictureOf(figure));
  const name = (captionOf(figure) ?? "Overview").replace(/[^\p{L}\p{N}]+/gu, " ").trim().slice(0, 80);
  download(`${name}.${source.startsWith("data:image/svg") ? "svg" : "png"}`, source);
}

// The browser draws the chart's own elements once more, so the file is what the page shows.
async function pictureOf(figure) {
  const copy = element("div", { class: "saved" }, figure.cloneNode(true));
  copy.querySelector(".tools").remove();
  copy.style.width = `${Math.max(figure.querySelector("table")?.offsetWidth ?? 0, figure.offsetWidth, 480) + 32}px`;
  document.body.append(copy);
  const [width, height] = [copy.scrollWidth, copy.offsetHeight + 16];
  copy.remove();
  const content = element("div", {}, document.querySelector("style").cloneNode(true), copy);
  const markup = new XMLSerializer().serializeToString(content);
  // The picture is as wide as the window, so that the same styles apply as when the copy was measured.
  const frame = `width="${innerWidth}" height="${(innerWidth * height) / width}" viewBox="0 0 ${width} ${height}"`;
  const chart = `<foreignObject width="${width}" height="${height}">${markup}</foreignObject>`;
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" ${frame}>${chart}</svg>`;
  const image = element("img", { src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
  await image.decode();
  const canvas = element("canvas", { width: 3 * width, height: 3 * height });
  const context = canvas.getContext("2d");
  context.fillStyle = "white";
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL();
}

// Paper cannot scroll, so a table that is too wide is printed in panels, each with the row labels.
function splitForPaper(scroller) {
  const table = scroller.querySelector("table");
  const probe = element("div", { class: "on-paper" }, table.cloneNode(true));
  scroller.after(probe);
  const widths = [...probe.querySelector("tr").cells].map((cell) => cell.offsetWidth + 1);
  probe.remove();
  const total = (columns) => columns.reduce((sum, column) => sum + widths[column], 0);
  if (total([...widths.keys()]) <= (scroller.closest(".figures > :not(.wide)") ? 0.47 : 1) * PAPER_WIDTH) return;
  const labels = table.rows[0].cells[1]?.style.textAlign === "left" ? [0, 1] : [0];
  const panels = [[...labels]];
  for (let column = labels.length; column < widths.length; column++) {
    const panel = panels.at(-1);
    if (panel.length > labels.length && total([...panel, column]) > PAPER_WIDTH) panels.push([...labels]);
    panels.at(-1).push(column);
  }
  scroller.after(element("div", { class: "panels" }, ...panels.map((columns) => withColumns(table, columns))));
}

function withColumns(table, columns) {
  const copy = table.cloneNode(true);
  for (const row of copy.rows) row.replaceChildren(...columns.map((column) => row.cells[column]));
  return copy;
}

addTools(document);
addEventListener("beforeprint", () => {
  for (const details of document.querySelectorAll("details")) details.open = true;
  for (const panels of document.querySelectorAll(".panels")) panels.remove();
  document.querySelectorAll(".scroll").forEach(splitForPaper);
});
