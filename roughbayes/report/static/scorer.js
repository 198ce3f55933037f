// The library's scorer and explanations (scoring/), over what report/panel.py packs.
// A row has a cell for each attribute: { value }, { code }, { isBlank }, or {} if not given.

async function inflate(text) {
  const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

// The inverse of report/packing.py.
async function unpack(packed) {
  const bytes = await inflate(packed.numbers);
  const [width, total] = [bytes[0], (bytes.length - 1) / bytes[0]];
  let next = 1;
  return JSON.parse(new TextDecoder().decode(await inflate(packed.model)), (_, item) => {
    if (item?.$length === undefined) return item;
    return Float64Array.from({ length: item.$length }, () => {
      let folded = 0;
      for (let plane = width; plane--; ) folded = 256 * folded + bytes[next + plane * total];
      next += 1;
      return (folded % 2 ? -(folded + 1) / 2 : folded / 2) * item.unit;
    });
  });
}

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const addUp = (reasons) => reasons[0].scores.map((_, k) => sum(reasons.map((r) => r.scores[k])));
const reached = (edges, value) => edges.filter((edge) => value >= +edge).length;
// Arrays hold one class after another.
const inCell = (numbers, cell, width) =>
  Array.from({ length: width }, (_, k) => numbers[(k * numbers.length) / width + cell]);

function softmax(scores) {
  const peak = Math.max(...scores);
  const odds = scores.map((score) => Math.exp(score - peak));
  const total = sum(odds);
  return odds.map((own) => own / total);
}

function leaders(model, scores) {
  const peak = Math.max(...scores);
  return [...scores.keys()].filter((k) => scores[k] >= peak - model.tie);
}

// The class that the policy gives, then any that did as well.
function decide(model, scores) {
  const { target, threshold, costs } = model.policy;
  if (threshold === null) return leaders(model, scores.map((s, k) => s + Math.log(costs?.[k] ?? 1)));
  if (softmax(scores)[target] >= threshold * (1 - model.tie)) return [target];
  return leaders(model, scores.with(target, -Infinity));
}

// Where each attribute lies on its ruler, its class there, and how far past the step's edge.
function place(model, row) {
  const omitted = model.filled.filter((at) => row[at].isBlank).length;
  return model.attributes.map(({ edges, cuts, nSteps, blank, unknown, tolerated }, at) => {
    let { value, isBlank, code = isBlank ? blank : unknown } = row[at];
    if (value === undefined) {
      if (code === unknown - 1 && omitted > (tolerated ?? Infinity)) code = unknown;
      return { place: nSteps + code, code, isKnown: code !== unknown, beyond: 0 };
    }
    const step = reached(edges, value);
    const isInner = Number.isFinite(edges[step] - edges[step - 1]);
    const beyond = isInner ? value - edges[step - 1] : 0;
    return { place: step, code: reached(cuts, value), isKnown: true, beyond };
  });
}

// The addends of a row's scores, the starting point first; and for a number, its interval.
function explain(model, row) {
  const placed = place(model, row);
  const known = sum(model.attributes.map(({ stake }, at) => stake * placed[at].isKnown));
  const band = model.bands.find(({ floor }) => known >= floor);
  const prior = [...model.bands.at(-1).start];
  const reasons = [
    { text: "starting point", scores: prior, counts: [...model.totals] },
    ...tableTerms(model, band, placed, row),
  ];
  if (model.network && placed.some(({ isKnown }) => !isKnown)) {
    const scores = prior.map((_, k) => summedOut(model, placed, k));
    reasons.push({ text: "summed over the unknown attributes", scores });
  }
  const bias = prior.map((score, k) => band.start[k] - score);
  if (bias.some(Boolean)) reasons.push({ text: "the model’s overall correction", scores: bias });
  const found = { reasons, placed, isReweighed: known > 0 && band !== model.bands[0] };
  if (!model.isNumber) return found;

  const least = model.least ?? -Infinity;
  const [total] = addUp(reasons);
  if (total < least) reasons.push({ text: `no prediction is below ${least}`, scores: [least - total] });
  const prediction = Math.max(total, least);
  const [at, below, above] = band.interval ?? [[0], [0], [0]];
  const low = Math.max(prediction - interpolate(prediction, at, below), least);
  return { ...found, interval: [low, prediction + interpolate(prediction, at, above)] };
}

function tableTerms(model, band, placed, row) {
  const nClasses = model.totals.length;
  // Of classes, only the differences from the first are packed.
  const scoresIn = (numbers, cell) =>
    model.isNumber ? [numbers[cell]] : [0, ...inCell(numbers, cell, nClasses - 1)];
  const [terms, own] = [[], new Map()];
  model.tables.forEach((table, number) => {
    const weight = band.weights[number];
    if (!weight) return;
    const axes = table.axes.map((at) => model.axes[at]);
    const indexes = axes.map((axis) => axis.indexes[placed[axis.position].place]);
    const cell = axes.reduce((cell, axis, at) => cell * axis.size + indexes[at], 0);
    const { position } = axes[0];
    const slopes = table.slopes && scoresIn(table.slopes, cell);
    const scores = scoresIn(table.scores, cell).map(
      (score, k) => weight * (score + (slopes?.[k] ?? 0) * placed[position].beyond),
    );
    if (axes.length === 1) {
      const before = own.get(position);
      own.set(position, {
        scores: scores.map((score, k) => score + (before?.scores[k] ?? 0)),
        isSloped: before?.isSloped || Boolean(slopes),
      });
    } else if (scores.some(Boolean)) {
      const phrases = axes.map(({ position, phrases }, at) =>
        placed[position].isKnown ? phrases[indexes[at]] : `${model.attributes[position].name} is unknown`,
      );
      const isCounted = table.counts && axes.every((axis) => placed[axis.position].isKnown);
      const counts = isCounted ? inCell(table.counts, cell, nClasses) : null;
      terms.push({ text: phrases.join(" and "), isJoint: true, scores, counts });
    }
  });
  for (const [at, { scores, isSloped }] of own) {
    const [{ name, phrases, counts }, { code, isKnown }] = [model.attributes[at], placed[at]];
    if (isKnown) {
      const [typed, own] = [isSloped && row[at].text, phrases[code].replace(/^ (is )?/, "")];
      const text = typed && typed !== own ? `${name} is ${typed}: ${own}` : name + phrases[code];
      terms.push({ text, scores, counts: inCell(counts, code, nClasses) });
    } else if (scores.some(Boolean)) terms.push({ text: `${name} is unknown`, scores });
  }
  return terms;
}

function interpolate(x, xs, ys) {
  const at = reached(xs, x);
  if (at === 0 || at === xs.length) return ys[at && at - 1];
  return ys[at - 1] + ((ys[at] - ys[at - 1]) * (x - xs[at - 1])) / (xs[at] - xs[at - 1]);
}

// For one class: log P(what is known), less what the tables already say of it. Arcs come parents
// first, so messages run backwards. The network's probabilities are packed as logarithms.
function summedOut(model, placed, k) {
  const { arcs, likelihoods, conditionals } = model.network;
  const ofClass = (numbers) => {
    const size = numbers.length / model.totals.length;
    return numbers.subarray(k * size, (k + 1) * size);
  };
  const alone = likelihoods.map(ofClass);
  const beliefs = placed.map(({ code, isKnown }, at) =>
    alone[at].map((_, level) => +(!isKnown || level === code)),
  );
  let total = -sum(placed.map(({ code, isKnown }, at) => (isKnown ? alone[at][code] : 0)));
  for (const [at, [parent, child]] of [...arcs.entries()].reverse()) {
    const [table, below] = [ofClass(conditionals[at]), beliefs[child]];
    const given = (from, to) => table[from * below.length + to];
    const belief = beliefs[parent].map(
      (own, from) => own && own * sum(below.map((share, to) => share * Math.exp(given(from, to)))),
    );
    const mass = sum(belief);
    beliefs[parent] = belief.map((own) => own / mass);
    total += Math.log(mass);
    if (placed[parent].isKnown && placed[child].isKnown) {
      total -= given(placed[parent].code, placed[child].code) - alone[child][placed[child].code];
    }
  }
  const roots = [...placed.keys()].filter((at) => arcs.every(([, child]) => child !== at));
  const mass = (at) => sum(beliefs[at].map((own, level) => own * Math.exp(alone[at][level])));
  return total + sum(roots.map((at) => Math.log(mass(at))));
}
