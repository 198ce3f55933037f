// The what-if panel. Users' text only ever goes in as text nodes.

const OPEN_FIELDS = 8;
const SHOWN_CLASSES = 6;
const SHOWN_REASONS = 6;

function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const grouped = (number) => number.toLocaleString("en-US");
const bar = (share, style) =>
  element("span", { class: `bar ${style}` }, element("i", { style: `width:${100 * share}%` }));

function percent(share) {
  if (share < 0.0005) return "<0.1%";
  return share >= 0.9995 ? ">99.9%" : `${(100 * share).toFixed(1)}%`;
}

function factor(logOdds) {
  const size = Math.exp(logOdds);
  if (size > 1e4) return "×10,000 or more";
  if (size < 1e-4) return "×0.0001 or less";
  return "×" + size.toLocaleString("en-US", { maximumSignificantDigits: 2 });
}

// A list of classes and, for a measured column, a box whose value picks from that list.
function makeField(attribute, position) {
  const { name, kind, hint, levels, cuts, range } = attribute;
  const options = levels.map((text, code) => new Option(text, code));
  const select = element("select", { id: `rb-class-${position}` }, new Option("unknown", ""));
  select.append(...options);
  const label = element("label", { for: select.id }, name);
  const node = element("div", { class: "field" }, label, select);
  const field = { node, select, isOutside: () => false };
  if (!range) return field;

  const isDate = kind === "date";
  const isWholeDays = cuts.every((cut) => cut % 86400 === 0);
  const input = element("input", {
    id: `rb-value-${position}`,
    type: isDate ? (isWholeDays ? "date" : "datetime-local") : "number",
    step: isDate ? 1 : "any",
    placeholder: hint,
    "aria-label": `${name}, exact value`,
  });
  const value = () => input.valueAsNumber / (isDate ? 1000 : 1);
  input.oninput = () => {
    select.value = Number.isNaN(value()) ? "" : cuts.filter((cut) => value() >= +cut).length;
  };
  select.oninput = () => (input.value = "");
  node.append(input);
  return { ...field, isOutside: () => value() < range[0] || value() > range[1] };
}

function classRows(model, shares, best) {
  const likeliest = [...shares.keys()].sort((a, b) => shares[b] - shares[a]);
  const rows = model.classes.map((name, k) =>
    element(
      "div",
      { class: k === best ? "best" : "", "data-test": "class", "data-probability": shares[k] },
      element("span", {}, name),
      bar(shares[k], `k${k}`),
      element("span", { class: "n" }, percent(shares[k])),
    ),
  );
  for (const k of likeliest.slice(SHOWN_CLASSES)) rows[k].hidden = true;
  return rows.length > SHOWN_CLASSES ? likeliest.map((k) => rows[k]) : rows;
}

// As Explanation.to_frame has them: the start, the terms that bear most, and the rest as one.
function reasonRows(model, [start, ...terms], best, second) {
  const logOdds = ({ scores }) => scores[best] - scores[second];
  terms.sort((a, b) => Math.abs(logOdds(b)) - Math.abs(logOdds(a)));
  if (terms.length > SHOWN_REASONS + 1) {
    const rest = terms.splice(SHOWN_REASONS);
    terms.push({ text: `${rest.length} smaller terms`, scores: addUp(rest) });
  }
  const reasons = [start, ...terms];
  const reach = Math.max(1, ...reasons.map((reason) => Math.abs(logOdds(reason))));
  return reasons.map((reason, at) => {
    const { text, counts } = reason;
    const push = logOdds(reason);
    const words = element("td", {}, element("span", { "data-test": "reason" }, text));
    if (counts) {
      const support = `${grouped(counts[best])} of ${grouped(sum(counts))} rows had this outcome`;
      words.append(element("small", {}, sum(counts) ? support : "no row is like this"));
    }
    const size = bar(Math.abs(push) / reach / 2, push < 0 ? "push against" : "push");
    const soFar = softmax(addUp(reasons.slice(0, at + 1)))[best];
    return element(
      "tr",
      {},
      words,
      element("td", { class: "odds" }, size, element("small", {}, factor(push))),
      element("td", { class: "n" }, percent(soFar)),
    );
  });
}

function remarks(model, fields, codes, tied) {
  const holds = (conditions) => conditions.every(([at, levels]) => levels.includes(codes[at]));
  const links = [...model.rules.keys()]
    .filter((at) => holds(model.rules[at]))
    .flatMap((at) => [", ", element("a", { href: `#rule-${at + 1}` }, `rule ${at + 1}`)]);
  const outside = model.attributes.filter((_, at) => fields[at].isOutside());
  const nKnown = codes.filter((code) => code !== null).length;
  return [
    tied.length ? `Tied with ${tied.map((k) => model.classes[k]).join(", ")}. ` : "",
    `${nKnown} of ${codes.length} attributes known. `,
    ...(links.length ? ["This case fits ", ...links.slice(1), ". "] : []),
    ...outside.map(({ name }) => element("mark", {}, `${name} is outside the table’s range.`)),
  ];
}

async function startPanel(panel) {
  const model = await loadModel(panel.dataset);
  const part = (name) => panel.querySelector(`[data-test=${name}]`);
  const form = panel.querySelector("form");
  const fields = model.attributes.map(makeField);
  const nodes = model.order.map((at) => fields[at].node);
  const more = part("more-fields");
  if (nodes.length > OPEN_FIELDS + 2) more.append(...nodes.splice(OPEN_FIELDS));
  else more.remove();
  part("fields").append(...nodes);

  function update() {
    const codes = fields.map(({ select }) => (select.value === "" ? null : +select.value));
    const reasons = reasonsFor(model, codes);
    const scores = addUp(reasons);
    const shares = softmax(scores);
    const [best, ...tied] = leaders(model, scores);
    const [second] = leaders(model, scores.with(best, -Infinity));
    part("prediction").textContent = model.classes[best];
    part("probability").textContent = percent(shares[best]);
    part("runner-up").textContent = model.classes[second];
    part("classes").replaceChildren(...classRows(model, shares, best));
    part("reasons").replaceChildren(...reasonRows(model, reasons, best, second));
    part("remarks").replaceChildren(...remarks(model, fields, codes, tied));
  }

  function fill(levels) {
    form.reset();
    for (const [at, level] of levels) {
      fields[at].select.value = level;
      if (more.contains(fields[at].node)) part("fields").append(fields[at].node);
    }
    update();
  }

  form.oninput = update;
  form.onsubmit = (event) => event.preventDefault();
  part("clear").onclick = () => fill([]);
  for (const button of document.querySelectorAll("[data-case]")) {
    button.hidden = false;
    button.onclick = () => {
      fill(JSON.parse(button.dataset.case));
      panel.focus();
    };
  }
  fill(model.example);
  panel.hidden = false;
  document.querySelector("[data-test=no-panel]").remove();
}

document.querySelectorAll("[data-test=panel]").forEach(startPanel);
