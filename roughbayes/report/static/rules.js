// The rule table: folding, filtering and sorting, and saying so whenever the list is not whole.

const FIRST_RULES = 12;

// A comparison and its number are one word, however they are typed.
const wordsOf = (text) =>
  text
    .toLowerCase()
    .replace(/>=\s*|≥\s*/g, " ≥")
    .replace(/<=\s*|≤\s*/g, " ≤")
    .replace(/([<>])\s*/g, " $1")
    .match(/[^\s(),]+/g) ?? [];

// Gives a test of a rule's clauses. Words match whole, unless no rule has the whole word. A part
// with "is" or a comparison must lie in one clause: "protocol is A" is not met by an A elsewhere.
function matcher(query, vocabulary) {
  const has = (clause, word) =>
    clause.some((own) => {
      if (own === word || own.replace(/^[<>≤≥]/, "") === word) return true;
      return !vocabulary.has(word) && /\p{L}.|^[<>≤≥]$/u.test(word) && own.includes(word);
    });
  const parts = query.split(/\s(?:and|then)\s/i).map(wordsOf);
  return (clauses) =>
    parts.every((words) => {
      const isClause = words.some((word) => /^is$|^[<>≤≥]/.test(word));
      const agrees = (own) => !words.includes("is") || own.includes("not") === words.includes("not");
      const places = isClause ? clauses.filter(agrees) : [clauses.flat()];
      return places.some((clause) => words.every((word) => word === "is" || has(clause, word)));
    });
}

function startRules(section) {
  const part = (name) => section.querySelector(`[data-test=${name}]`);
  const [search, outcome] = [part("rule-search"), part("rule-outcome")];
  const body = section.querySelector("tbody");
  const headings = [...section.querySelectorAll("thead th")];
  const rules = [...body.rows].map((row) => {
    const conditions = [...row.cells[1].children].map((own) => own.textContent);
    const conclusion = `${section.dataset.decision} is ${row.dataset.then}`;
    return { row, clauses: [...conditions, conclusion].map(wordsOf) };
  });
  const vocabulary = new Set(rules.flatMap(({ clauses }) => clauses.flat()));
  const view = { column: 0, direction: "ascending", isOpen: false, ...kept.rules };
  search.value = view.search ?? "";
  outcome.value = view.outcome ?? "";
  if (outcome.selectedIndex < 0) outcome.value = "";

  function update() {
    const key = ({ row }) => +row.cells[view.column].dataset.value;
    const sign = view.direction === "ascending" ? 1 : -1;
    const sorted = rules.toSorted((a, b) => (key(a) - key(b)) * sign);
    const matches = matcher(search.value, vocabulary);
    for (const { row, clauses } of sorted) {
      const concludes = !outcome.value || row.dataset.outcome.split(" ").includes(outcome.value);
      row.hidden = !(concludes && matches(clauses));
    }
    const shown = sorted.filter(({ row }) => !row.hidden);
    const isFolded = !view.isOpen && shown.length > FIRST_RULES + 3;
    shown.forEach(({ row }, at) => row.classList.toggle("folded", isFolded && at >= FIRST_RULES));
    if (sorted.some(({ row }, at) => row !== body.rows[at])) {
      body.append(...sorted.map(({ row }) => row));
    }
    headings.forEach((own, at) => (own.ariaSort = at === view.column ? view.direction : null));
    part("all-rules").hidden = !isFolded;
    part("all-rules").textContent = `Show all ${shown.length} rules`;
    sayWhatIsShown(shown.length, isFolded);
    keep({ rules: { ...view, search: search.value, outcome: outcome.value } });
  }

  // "Read from the top" and "otherwise" are true only of every rule, in the rules' own order.
  function sayWhatIsShown(nShown, isFolded) {
    const wanted = [search.value.trim(), outcome.value && outcome.selectedOptions[0].text];
    const filter = wanted.filter(Boolean).map((text) => `“${text}”`).join(" and ");
    const remarks = [];
    if (nShown < rules.length) {
      remarks.push(`${nShown} of ${rules.length} rules match ${filter}. The rest are left out,`);
      remarks.push("though one of them may decide a row first.");
    }
    if (view.column || view.direction !== "ascending") {
      remarks.push(`Sorted by “${headings[view.column].firstChild.textContent}”.`);
      remarks.push("This is not the rules’ own order: they apply in the order of their numbers.");
    }
    part("rule-count").textContent = remarks.join(" ");
    part("rule-order").hidden = remarks.length > 0;
    part("otherwise")?.toggleAttribute("hidden", remarks.length > 0);
    part("otherwise")?.rows[0].classList.toggle("folded", isFolded);
  }

  function reveal(hash, mayClearFilter) {
    const row = rules.find(({ row }) => `#${row.id}` === hash)?.row;
    if (!row || row.checkVisibility()) return;
    if (row.hidden && mayClearFilter) search.value = outcome.value = "";
    view.isOpen = true;
    update();
    row.scrollIntoView();
  }

  for (const heading of headings.filter((own) => own.dataset.sort)) {
    // A browser repeats no button at the top of a printed page, so the text stays beside it.
    const button = element("button", {}, heading.textContent);
    heading.replaceChildren(element("span", { class: "printed" }, heading.textContent), button);
    button.onclick = () => {
      const opposite = { ascending: "descending", descending: "ascending" };
      view.direction = opposite[heading.ariaSort] ?? heading.dataset.sort;
      view.column = heading.cellIndex;
      update();
    };
  }
  part("rule-tools").hidden = rules.length < 4;
  part("rule-tools").oninput = update;
  part("all-rules").onclick = () => {
    view.isOpen = true;
    update();
  };
  document.addEventListener("click", ({ target }) => reveal(target.closest("a")?.hash, true));
  addEventListener("hashchange", () => reveal(location.hash, true));
  update();
  reveal(location.hash, false);
}

document.querySelectorAll("[data-test=rules]").forEach(startRules);
