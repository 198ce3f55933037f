// Reading what is typed, by the shapes that report/typed_entries.py found each column to accept.
// The result is a cell as scorer.js takes it, with a `warning` or an `error` for beside the box.

const whole = (pattern) => new RegExp(`^(?:${pattern})$`);

function readEntry(model, format, typed) {
  const text = typed.trim();
  if (!text) return {};
  const named = format.names.find(([name]) => name === text);
  if (named) return { code: named[1] };
  const blank = { isBlank: true, warning: `${text} stands for a blank here.` };
  if (text === "?" || format.markers.includes(text)) return blank;
  const isNoValue = format.takesNoValue && model.noValue.includes(text.toLowerCase());
  if (isNoValue) return blank;
  if (format.levels) return readLevel(format, text);
  const value = format.moments ? readMoment(format, text) : readNumber(model, format, text);
  if (Number.isNaN(value)) return { error: `“${text}” is not read here. Type ${format.wanted}.` };
  if (format.markerValues.includes(value)) return blank;
  const special = format.special.indexOf(value);
  if (special >= 0) return { isBlank: true, special };
  const [low, high, range] = format.range ?? [];
  const warning = `Outside the range that the model learnt from, ${range}.`;
  const cell = { value, text, special: format.special.length };
  return value < low || value > high ? { ...cell, warning } : cell;
}

// As columns/parts.py has it: the cell of a month, weekday, hour or special number, from the whole.
function readPart({ kind, codes }, { value, special, isBlank }) {
  if (kind === "special" && special !== undefined) return { code: codes[special] };
  if (value === undefined) return { isBlank };
  const moment = new Date(1000 * value);
  if (kind === "hour") return { value: moment.getUTCHours(), text: `${moment.getUTCHours()}` };
  return { code: codes[kind === "month" ? moment.getUTCMonth() : (moment.getUTCDay() + 6) % 7] };
}

function readNumber(model, format, text) {
  const [, sign, rest] = text.match(/^([-+−]?)(.*)$/s);
  for (const [before, after, meanings] of format.spellings) {
    if (!rest.startsWith(before) || !rest.endsWith(after)) continue;
    let digits = rest.slice(before.length, rest.length - after.length);
    if (before) digits = digits.replace(/^ /, "");
    if (after) digits = digits.replace(/ $/, "");
    const meaning = meanings[model.numberShapes.findIndex((shape) => whole(shape).test(digits))];
    if (!meaning) continue;
    const [mark, power] = meaning;
    const plain = digits.replace(mark === "." ? /[, ]/g : /[. ]/g, "").replace(",", ".");
    return Number(power ? `${plain}e${power}` : plain) * (sign && sign !== "+" ? -1 : 1);
  }
  return NaN;
}

// Seconds since 1970, or since midnight.
function readMoment(format, text) {
  const match = format.moments.map((pattern) => text.match(whole(pattern))).find(Boolean);
  if (!match) return NaN;
  const { y, m, d, H = 0, M = 0, S = 0 } = match.groups;
  const seconds = 3600 * H + 60 * M + +S;
  if (M > 59 || S > 59) return NaN;
  if (!y) return seconds;
  const day = new Date(Date.UTC(y, m - 1, d));
  const exists = day.getUTCMonth() === m - 1 && day.getUTCDate() === +d && H < 24;
  return exists ? day / 1000 + seconds : NaN;
}

function readLevel(format, text) {
  const fold = (own) => own.normalize("NFKC").toLowerCase().trim().replace(/\s+/g, " ");
  const alike = (test) => format.levels.filter(([level]) => test(level));
  const [same, folded] = [alike((own) => own === text), alike((own) => fold(own) === fold(text))];
  if (same.length || folded.length === 1) return { code: (same[0] ?? folded[0])[1] };
  // The library also finds a level by the number that it spells, so that is not taken for new.
  const bare = (own) => fold(own).replace(/[.,]0+$|^[+0]+(?=.)|[^\p{L}\p{N}]/gu, "");
  const [near] = alike((own) => bare(own) === bare(text));
  if (near) return { error: `Did you mean “${near[0]}”?` };
  if (format.pool === null) return { warning: "The model has not met this level, so it counts as unknown." };
  return { code: format.pool, warning: "A rare or new level. It counts with the other rare ones." };
}
