// The what-if panel: a field for each column, and the model's answer with its reasons.

const OPEN_FIELDS = 8;
const SHOWN_CLASSES = 6;
const SHOWN_REASONS = 6;
const MOST_LISTED_LEVELS = 13;
const NOT_GIVEN = "(not given)";

const grouped = (number) => Math.round(number).toLocaleString("en-US");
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

// As views/figures.py has them: a value of the decision, or a difference between two.
function quantity({ kind, span, before, after }, value, isChange) {
  const sign = value < 0 ? "−" : isChange && value > 0 ? "+" : "";
  const amount = (size, scale) => {
    const digits = 2 - Math.floor(Math.log10(Math.min(size || 1, scale || 1)));
    return size.toLocaleString("en-US", { maximumFractionDigits: Math.min(Math.max(digits, 0), 20) });
  };
  const size = isChange && Math.abs(value) < span * 1e-6 ? 0 : Math.abs(value);
  if (kind === "date" || kind === "clock") {
    const units = [[86400, "days"], [3600, "hours"], [60, "minutes"], [1, "seconds"]];
    const [unit, name] = units.find(([own]) => size >= 2 * own || own === 1);
    if (isChange) return `${sign}${amount(size / unit, Infinity)} ${name}`;
    const text = new Date(1000 * Math.round(kind === "date" ? value : size)).toISOString();
    if (kind === "date") return text.slice(0, span > 20 * 86400 ? 10 : 16).replace("T", " ");
    return `${sign}${Math.floor(Math.round(size) / 3600)}${text.slice(13, span < 3600 ? 19 : 16)}`;
  }
  const times = kind === "percent" ? 100 : 1;
  const unit = isChange && kind === "percent" ? " points" : after;
  return sign + before + amount(size * times, isChange ? Infinity : span * times) + unit;
}

// A list of classes, a box to type in, or both. A list jumps to whatever is nearest to the keys
// pressed, so levels that are many, or not all listed, get a box with suggestions.
function makeField(model, { name, position, format, options, part }, number) {
  const isOpen = format.levels && (format.pool !== null || options.length > MOST_LISTED_LEVELS);
  const isLong = isOpen || !options.length;
  const message = element("p", { id: `rb-message-${number}`, role: "status", "data-test": "message" });
  const select = element("select", { id: `rb-class-${number}` }, new Option(NOT_GIVEN, ""));
  select.append(...options.map((text, code) => new Option(text, code)));
  const input = element("input", {
    id: `rb-value-${number}`,
    type: "text",
    spellcheck: "false",
    autocapitalize: "off",
    "aria-describedby": message.id,
    placeholder: isLong ? NOT_GIVEN : "or a value",
  });
  const label = element("label", { for: isLong ? input.id : select.id }, name);
  const node = element("div", { class: "field" }, label);
  if (isLong) {
    const list = element("datalist", { id: `rb-levels-${number}` });
    list.append(...options.map((text) => new Option(text, text)));
    input.setAttribute("list", list.id);
    node.append(input, list, message);
  } else {
    input.ariaLabel = `${name}, exact value`;
    node.append(select, ...(format.levels ? [] : [input]), message);
  }
  select.oninput = () => (input.value = "");
  input.oninput = () => (select.value = "");

  // A part that is not given follows from its whole, whose cell is among `earlier`.
  function read(earlier) {
    const isTyped = input.value.trim() !== "";
    const derived = part ? readPart(part, earlier.get(part.of)) : {};
    const follows = derived.text ?? options[derived.code];
    const hint = follows ? `(${follows}, from ${part.of})` : NOT_GIVEN;
    if (part) isLong ? (input.placeholder = hint) : (select.options[0].text = hint);
    const chosen = select.value === "" ? derived : { code: +select.value };
    const cell = isTyped ? readEntry(model, format, input.value) : chosen;
    message.textContent = cell.error ?? cell.warning ?? "";
    message.className = cell.error ? "fault" : "";
    input.ariaInvalid = cell.error ? "true" : null;
    return cell;
  }

  function set(text, code) {
    input.value = text || (isLong ? (options[code] ?? "") : "");
    select.value = options[code] === undefined || isLong ? "" : code;
  }
  const show = (code) => input.value.trim() && (select.value = code < options.length ? code : "");
  return { name, position, node, read, set, show, state: () => [input.value, select.value] };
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
  for (const k of likeliest.slice(SHOWN_CLASSES)) rows[k].hidden = k !== best;
  return rows.length > SHOWN_CLASSES ? likeliest.map((k) => rows[k]) : rows;
}

// As Explanation.to_frame has them: the start, the terms that bear most, and the rest as one.
// `view` says how far some scores push, and words a push, a running total and some counts.
function reasonRows([start, ...terms], view) {
  const size = ({ scores }) => Math.abs(view.push(scores));
  terms.sort((a, b) => size(b) - size(a));
  if (terms.length > SHOWN_REASONS + 1) {
    const rest = terms.splice(SHOWN_REASONS);
    terms.push({ text: `${rest.length} smaller terms`, scores: addUp(rest) });
  }
  const reach = Math.max(view.leastReach, ...terms.map(size));
  return [start, ...terms].map((reason, at, reasons) => {
    const { text, counts, isJoint, scores } = reason;
    const words = element("td", {}, element("span", { "data-test": "reason" }, text));
    if (isJoint) words.append(", beyond each alone");
    if (counts) words.append(element("small", {}, sum(counts) ? view.support(counts) : "no row is like this"));
    const push = view.push(scores);
    const drawn = bar(size(reason) / reach / 2, push < 0 ? "push against" : "push");
    const shift = at ? [drawn, element("small", {}, view.shift(push))] : [];
    const soFar = element("td", { class: "n" }, view.total(addUp(reasons.slice(0, at + 1))));
    return element("tr", {}, words, element("td", { class: "odds" }, ...shift), soFar);
  });
}

function showClass(model, part, { reasons }) {
  const scores = addUp(reasons);
  const shares = softmax(scores);
  const [best, ...tied] = decide(model, scores);
  const [second] = leaders(model, scores.with(best, -Infinity));
  part("prediction").textContent = model.classes[best];
  part("probability").textContent = percent(shares[best]);
  part("runner-up").textContent = model.classes[second];
  part("classes").replaceChildren(...classRows(model, shares, best));
  const rows = reasonRows(reasons, {
    leastReach: 1,
    push: (own) => own[best] - own[second],
    shift: factor,
    total: (own) => percent(softmax(own)[best]),
    support: (counts) => `${grouped(counts[best])} of ${grouped(sum(counts))} rows had this outcome`,
  });
  part("reasons").replaceChildren(...rows);
  return tied.length ? `Tied with ${tied.map((k) => model.classes[k]).join(", ")}. ` : "";
}

function showNumber(model, part, { reasons, interval: [low, high] }) {
  const [value] = addUp(reasons);
  const show = (own) => quantity(model.units, own);
  part("prediction").textContent = show(value);
  Object.assign(part("prediction").dataset, { value, low, high });
  part("probability").textContent = `nine times in ten, ${show(low)} to ${show(high)}`;
  const rows = reasonRows(reasons, {
    leastReach: model.units.span / 20 || 1,
    push: ([own]) => own,
    shift: (own) => quantity(model.units, own, true),
    total: ([own]) => show(own),
    support: (counts) => `${grouped(sum(counts))} rows`,
  });
  part("reasons").replaceChildren(...rows);
  return "";
}

// A condition has classes of its attribute, or a range of values, or both.
function meets(row, placed, { position, levels, cuts, low, high }) {
  const { value, code } = row[position];
  if (!levels) return value >= +low && value < +high;
  if (!cuts) return levels.includes(value === undefined ? code : placed[position].code);
  return value !== undefined && levels.includes(reached(cuts, value));
}

function remarks(model, row, { placed, isReweighed }) {
  const holds = (conditions) => conditions.every((own) => meets(row, placed, own));
  const links = [...model.rules.keys()]
    .filter((at) => holds(model.rules[at]))
    .flatMap((at) => [", ", element("a", { href: `#rule-${at + 1}` }, `rule ${at + 1}`)]);
  const gap = model.gaps.find(({ conditions }) => holds(conditions));
  const nKnown = placed.filter(({ isKnown }) => isKnown).length;
  return [
    `The model knows ${nKnown} of its ${placed.length} attributes${isReweighed ? ", and weighs them for that" : ""}. `,
    ...(links.length ? ["This case fits ", ...links.slice(1), ". "] : []),
    ...(gap ? [element("mark", {}, `This case lies in a gap: no training row has ${gap.text}.`)] : []),
  ];
}

async function startPanel(panel) {
  const model = await unpack(panel.dataset);
  const part = (name) => panel.querySelector(`[data-test=${name}]`);
  const form = panel.querySelector("form");
  const fields = model.fields.map((field, number) => makeField(model, field, number));
  const nodes = fields.map(({ node }) => node);
  const more = part("more-fields");
  if (nodes.length > OPEN_FIELDS + 2) more.append(...nodes.splice(OPEN_FIELDS));
  else more.remove();
  part("fields").append(...nodes);

  function update() {
    const cells = new Map();
    for (const { name, read } of fields) cells.set(name, read(cells));
    const row = model.attributes.map(({ name }) => cells.get(name));
    const faulty = [...cells.keys()].filter((name) => cells.get(name).error);
    // The command refuses a row with a cell that it cannot read, and so gives no answer either.
    panel.classList.toggle("refused", faulty.length > 0);
    const found = explain(model, row);
    const tie = (model.isNumber ? showNumber : showClass)(model, part, found);
    part("remarks").replaceChildren(tie, ...remarks(model, row, found));
    for (const { position, show } of fields) show(found.placed[position]?.code);
    if (faulty.length) {
      part("prediction").textContent = "No answer";
      part("probability").textContent = `until ${faulty.join(", ")} can be read`;
    }
    keep({ entries: Object.fromEntries(fields.map(({ name, state }) => [name, state()])) });
  }

  // `entry` gives a field's text and class. Whatever is given is moved into sight.
  function fill(entry) {
    for (const field of fields) {
      field.set(...(entry(field) ?? ["", ""]));
      if (field.state().some(Boolean) && more.contains(field.node)) part("fields").append(field.node);
    }
    update();
  }
  const fillCase = (levels) =>
    fill(({ position }) => ["", levels.find(([at]) => at === position)?.[1]]);

  form.oninput = update;
  form.onsubmit = (event) => event.preventDefault();
  part("clear").onclick = () => fillCase([]);
  for (const button of document.querySelectorAll("[data-case]")) {
    button.hidden = false;
    button.onclick = () => {
      fillCase(JSON.parse(button.dataset.case));
      panel.focus();
    };
  }
  const entries = new Map(Object.entries(kept.entries ?? {}));
  if (entries.size) fill(({ name }) => entries.get(name));
  else fillCase(model.example);
  panel.hidden = false;
  document.querySelector("[data-test=no-panel]").remove();
}

document.querySelectorAll("[data-test=panel]").forEach(startPanel);
