// What scripts add to a page that is whole without them.

const FIRST_RULES = 12;

function startRules(section) {
  const part = (name) => section.querySelector(`[data-test=${name}]`);
  const body = section.querySelector("tbody");
  const rows = [...body.rows];
  const total = rows.length;
  let isFolded = total > FIRST_RULES + 3;

  function update() {
    const words = part("rule-search").value.toLowerCase().split(/\s+/);
    const outcome = part("rule-outcome").value;
    let matching = 0;
    for (const row of rows) {
      const text = (row.cells[1].textContent + " " + row.cells[2].textContent).toLowerCase();
      const concludes = !outcome || row.dataset.outcome.split(" ").includes(outcome);
      row.hidden = !(concludes && words.every((word) => text.includes(word)));
      if (!row.hidden) matching += 1;
      row.classList.toggle("folded", isFolded && matching > FIRST_RULES);
    }
    // "Otherwise" is true only beneath every rule.
    section.querySelector("[data-test=otherwise] tr")?.classList.toggle("folded", isFolded || matching < total);
    part("rule-count").textContent = matching < total ? `${matching} of ${total} rules match` : "";
    part("all-rules").hidden = !isFolded || matching <= FIRST_RULES;
    part("all-rules").textContent = `Show all ${matching} rules`;
  }

  function unfold() {
    isFolded = false;
    update();
  }

  for (const heading of section.querySelectorAll("th[data-sort]")) {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    button.onclick = () => {
      const opposite = { ascending: "descending", descending: "ascending" };
      const direction = opposite[heading.ariaSort] ?? heading.dataset.sort;
      for (const other of heading.parentNode.cells) other.ariaSort = null;
      heading.ariaSort = direction;
      const key = (row) => +row.cells[heading.cellIndex].dataset.value;
      rows.sort((a, b) => (key(a) - key(b)) * (direction === "ascending" ? 1 : -1));
      body.append(...rows);
      update();
    };
  }
  part("rule-tools").hidden = total < 4;
  part("rule-tools").oninput = update;
  part("all-rules").onclick = unfold;
  document.addEventListener("click", ({ target }) => {
    if (!target.closest("a[href^='#rule-']")) return;
    part("rule-search").value = part("rule-outcome").value = "";
    unfold();
  });
  update();
}

// A list that chooses which one of several charts is in view.
function startChooser(chooser) {
  const select = chooser.querySelector("select");
  const choices = chooser.querySelectorAll(".choice");
  select.oninput = () => choices.forEach((own, at) => (own.hidden = at !== select.selectedIndex));
  select.oninput();
  select.parentNode.hidden = choices.length < 2;
}

document.querySelectorAll("[data-test=rules]").forEach(startRules);
document.querySelectorAll("[data-test=chooser]").forEach(startChooser);
