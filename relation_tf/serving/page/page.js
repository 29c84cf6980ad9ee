const byId = (id) => document.getElementById(id);
const SIDES = ["head", "tail"];
const CONTEXT = 200; // The characters shown around the words that were tried.
const text = byId("text");
let spans = {};
let asked = 0; // An answer to an earlier question is dropped.

function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children); // Strings become text, never markup.
  return made;
}

function say(message) {
  asked += 1;
  byId("message").textContent = message;
  byId("answer").hidden = byId("found").hidden = true;
}

function mark(side) {
  const selected = text.value.slice(text.selectionStart, text.selectionEnd);
  const mention = selected.trim();
  if (!mention) return say(`Select the ${side} in the text first.`);
  // A selection counts UTF-16 units, and the server counts code points.
  const start = [...text.value.slice(0, text.selectionStart + selected.indexOf(mention))].length;
  spans[side] = { start, end: start + [...mention].length };
  byId(side).textContent = mention;
  ask();
}

function chosenExample() {
  if (/<\/?e[12]>/i.test(text.value)) return text.value; // The server reads the markers.
  if (!SIDES.every((side) => spans[side])) return null;
  const typed = SIDES.map((side) => [side, { ...spans[side], type: byId(`${side}-type`).value }]);
  return { text: text.value, ...Object.fromEntries(typed) };
}

function ask() {
  say("");
  const example = chosenExample();
  if (example) post("v1/explain", { examples: [example] }, show);
}

function extract() {
  say("");
  post("v1/extract", { text: text.value }, showRelations);
}

async function post(route, body, onAnswer) {
  const [question, token] = [asked, byId("token").value.trim()];
  try {
    const response = await fetch(route, {
      method: "POST",
      headers: {
        "Content-Type": "application/json",
        ...(/^[!-~]+$/.test(token) && { Authorization: `Bearer ${token}` }),
      },
      body: JSON.stringify(body),
    });
    const content = await response.json();
    if (question !== asked) return;
    if (response.ok) return onAnswer(content);
    if (response.status !== 401) return say(content.detail);
    byId("access").hidden = false;
    say(token ? "That is not the server's token." : "Enter the server's token.");
  } catch (error) {
    if (question === asked) say(`The server does not answer (${error.message}).`);
  }
}

function row(cells) {
  return element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));
}

const percent = (value) => `${(100 * value).toFixed(1)}%`;

function showRelations({ relations, notes }) {
  byId("count").textContent = `Relations found: ${relations.length}`;
  byId("notes").textContent = notes.join(" ");
  byId("relations").replaceChildren(
    ...relations.map((each) => {
      const [head, tail] = SIDES.map((side) => element("span", { className: side }, each[side].text));
      return row([head, each.predicted, tail, percent(each.score), each.text]);
    }),
  );
  byId("found").hidden = false;
}

function show({ explanations: [answer], version }) {
  if (text.value !== answer.text) text.value = answer.text; // Its markers become the spans.
  for (const side of SIDES) {
    const { start, end } = (spans[side] = answer[side]);
    byId(side).textContent = [...answer.text].slice(start, end).join("");
  }
  byId("predicted").textContent = answer.predicted;
  const direction = answer.directed === false ? "in either direction" : "from the head to the tail";
  byId("about").textContent = direction + (version === null ? "" : `, by version ${version}`);
  const ranked = Object.entries(answer.scores).sort((one, other) => other[1] - one[1]);
  byId("scores").replaceChildren(
    ...ranked.map(([label, value]) => row([label, element("progress", { value }), percent(value)])),
  );
  byId("words").replaceChildren(...stretches(answer));
  byId("answer").hidden = false;
}

function* stretches(answer) {
  const characters = [...answer.text];
  const ranges = [...answer.words, answer.head, answer.tail];
  const edges = new Set([0, characters.length, ...ranges.flatMap(({ start, end }) => [start, end])]);
  const sorted = [...edges].sort((one, other) => one - other);
  const heaviest = Math.max(1, ...answer.words.map((word) => Math.abs(word.weight)));
  for (const [at, end] of sorted.slice(1).entries()) {
    const covers = (range) => range.start <= sorted[at] && end <= range.end;
    let shown = characters.slice(sorted[at], end);
    if (shown.length > 3 * CONTEXT) shown = [...shown.slice(0, CONTEXT), " … ", ...shown.slice(-CONTEXT)];
    const className = SIDES.filter((side) => covers(answer[side])).join(" ");
    const stretch = element("span", { className }, shown.join(""));
    const word = answer.words.find(covers);
    if (word) {
      const colour = word.weight > 0 ? "40 170 90" : "230 70 50";
      stretch.style.background = `rgb(${colour} / ${(0.6 * Math.abs(word.weight)) / heaviest})`;
      stretch.title = word.weight.toFixed(2);
    }
    yield stretch;
  }
}

text.addEventListener("input", () => {
  spans = {};
  for (const side of SIDES) byId(side).textContent = "";
  ask();
});
for (const side of SIDES) byId(`mark-${side}`).addEventListener("click", () => mark(side));
byId("extract").addEventListener("click", extract);
for (const id of ["head-type", "tail-type", "token"]) byId(id).addEventListener("change", ask);
