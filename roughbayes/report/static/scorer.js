// The library's scorer (bayes/scorer.py), over what report/panel.py packs.

async function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

// Gives a function that takes the next table, as an array of cells for each decision class.
function tableReader(bytes, classes, scale) {
  const width = bytes[0];
  const length = (bytes.length - 1) / width;
  const numbers = Float64Array.from({ length }, (_, at) => {
    let folded = 0;
    for (let plane = width; plane--; ) folded = 256 * folded + bytes[1 + plane * length + at];
    return (folded % 2 ? (1 - folded) / 2 : folded / 2) / scale;
  });
  let next = 0;
  return (cells) => classes.map(() => numbers.subarray(next, (next += cells)));
}

async function loadModel(packed) {
  const model = JSON.parse(new TextDecoder().decode(await unpack(packed.model)));
  const nextEvidence = tableReader(await unpack(packed.evidence), model.classes, model.scale);
  const nextCounts = tableReader(await unpack(packed.counts), model.classes, 1);
  model.terms = model.terms.map((numbers, number) => {
    const axes = numbers.map((axis) => model.axes[axis]);
    const cells = axes.reduce((product, axis) => product * axis.phrases.length, 1);
    const counts = number < model.counted ? nextCounts(cells) : null;
    return { axes, evidence: nextEvidence(cells), counts };
  });
  if (model.isNetwork) {
    model.logLikelihoods = model.attributes.map(({ levels }) => nextEvidence(levels.length));
  }
  return model;
}

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const addUp = (reasons) => reasons[0].scores.map((_, k) => sum(reasons.map((r) => r.scores[k])));

function softmax(scores) {
  const peak = Math.max(...scores);
  const odds = scores.map((score) => Math.exp(score - peak));
  const total = sum(odds);
  return odds.map((own) => own / total);
}

// The classes that win or tie; the first of them is the prediction.
function leaders(model, scores) {
  const peak = Math.max(...scores);
  return [...scores.keys()].filter((k) => scores[k] >= peak - model.tie);
}

// A row's cell in a term, and the words for it; null if it is in none.
function cellOf({ axes }, codes) {
  const places = axes.map(({ groups, position }) => groups[codes[position]] ?? -1);
  if (places.includes(-1)) return null;
  return {
    number: axes.reduce((cell, axis, at) => cell * axis.phrases.length + places[at], 0),
    text: axes.map((axis, at) => axis.phrases[places[at]]).join(" and "),
  };
}

// The addends of a row's scores. `codes` has a level, or null, for each attribute.
function reasonsFor(model, codes) {
  const known = sum(model.attributes.map((a, at) => (codes[at] === null ? 0 : a.importance)));
  const band = model.floors.findIndex((floor) => known >= floor);
  const found = new Map();
  model.terms.forEach((term, number) => {
    const weight = model.weights[band][number];
    const cell = weight && cellOf(term, codes);
    if (!cell) return;
    // An attribute's own terms read as one, under the term that comes first.
    const named = term.axes.length === 1 ? model.terms[term.axes[0].position] : term;
    const own = cellOf(named, codes);
    const before = found.get(named)?.scores;
    found.set(named, {
      text: own.text,
      scores: term.evidence.map((cells, k) => (before?.[k] ?? 0) + weight * cells[cell.number]),
      counts: named.counts?.map((cells) => cells[own.number]),
    });
  });
  const prior = model.starts.at(-1); // the last band has no bias
  const start = { text: "Starting point", scores: prior, counts: model.totals };
  const reasons = [start, ...found.values()];
  const bias = model.starts[band].map((score, k) => score - prior[k]);
  if (bias.some(Boolean)) reasons.push({ text: "The model’s overall correction", scores: bias });
  if (model.isNetwork && codes.includes(null) && codes.some((code) => code !== null)) {
    const scores = model.classes.map((_, k) => summedOut(model, codes, k));
    reasons.push({ text: "What this implies of the unknown attributes", scores });
  }
  return reasons;
}

// For one class, the log of the sum over every way to fill in the unknown attributes, of their
// likelihoods and the arcs that touch them. Arcs come parents first, so messages run backwards.
function summedOut(model, codes, k) {
  const beliefs = model.logLikelihoods.map((table, at) =>
    table[k].map((own, level) => (codes[at] === null ? Math.exp(own) : +(level === codes[at]))),
  );
  let total = 0;
  for (const { axes, evidence } of model.terms.filter((term) => term.axes.length > 1).reverse()) {
    const [parent, child] = axes.map((axis) => axis.position);
    if (codes[parent] === null || codes[child] === null) {
      const below = beliefs[child];
      const ratio = (from, to) => Math.exp(evidence[k][from * below.length + to]);
      const belief = beliefs[parent].map(
        (own, from) => own && own * sum(below.map((share, to) => share * ratio(from, to))),
      );
      const mass = sum(belief);
      beliefs[parent] = belief.map((own) => own / mass);
      total += Math.log(mass);
    }
  }
  return total;
}
