// The visit: read, pick, send. Every text reaches the screen as a text node.

const MOST_SHOWN = 8;
const HOLD_MILLISECONDS = 250;

const byId = (id) => document.getElementById(id);
const pins = JSON.parse(byId("pins").textContent);
const hasHelpers = Boolean(pins.terms.servers);
const pressed = (id) => new Promise((resolve) => (byId(id).onclick = resolve));
const counted = (count, one, many) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

function show(id) {
  if (!byId(id).hidden) return;
  for (const section of document.querySelectorAll("main > section")) section.hidden = section.id !== id;
  scrollTo(0, 0);
  byId(id).querySelector("h2").focus({ preventScroll: true });
}

function fill(name, text) {
  for (const element of document.querySelectorAll(`[data-text=${name}]`)) {
    element.textContent = text;
    element.hidden = false;
  }
}

function explainEpsilon() {
  const [top, bottom = 1] = pins.terms.epsilon.split("/").map(Number);
  const epsilon = top / bottom;
  const sure = Math.ceil(100 / (1 + Math.exp(-epsilon)));
  fill("epsilon", epsilon.toLocaleString("en", { maximumSignificantDigits: 6 }));
  fill("sure", sure < 100 ? `at most ${sure}%` : "almost entirely");
  byId("weak").hidden = sure < 99;
}

function personRow({ name, label }, action, onPress) {
  const row = byId("person").content.firstElementChild.cloneNode(true);
  row.querySelector(".name").textContent = name;
  row.querySelector(".label").textContent = label === name ? "" : label;
  row.querySelector(".action").textContent = action;
  row.querySelector("button").onclick = onPress;
  return row;
}

// Let the person change `picks`, which has a 0 or a 1 for each position.
function offerPeople(people, own, picks) {
  const search = searchIn(people);
  const [input, chosen] = [byId("query"), new Set()];
  let matches = [];
  search("a b"); // the first search is the slowest

  function tell(text, isWarning = false) {
    byId("found").textContent = text;
    byId("found").className = isWarning ? "box warning" : "small";
  }

  function listMatches() {
    const query = input.value.trim();
    const all = query ? search(query) : [];
    matches = all.filter((at) => at !== own && !picks[at]);
    const rows = matches.slice(0, MOST_SHOWN).map((at) => personRow(people[at], "Add", () => toggle(at)));
    byId("matches").replaceChildren(...rows);
    const more = matches.length > MOST_SHOWN ? " Keep typing." : "";
    const none = all.length ? "Nobody else matches." : "Nobody matches.";
    tell(query && (matches.length ? `${counted(matches.length, "match", "matches")}.${more}` : none));
  }

  function toggle(position) {
    if (!picks[position] && chosen.size >= pins.terms.max_contacts) {
      tell(`You can pick up to ${pins.terms.max_contacts} people. Remove someone first.`, true);
      byId("found").scrollIntoView({ block: "nearest" });
      return;
    }
    picks[position] ^= 1;
    chosen[picks[position] ? "add" : "delete"](position);
    byId("chosen").replaceChildren(...[...chosen].map((at) => personRow(people[at], "Remove", () => toggle(at))));
    byId("nobody").hidden = chosen.size > 0;
    byId("send").textContent = chosen.size ? `Send, with ${counted(chosen.size, "person", "people")}` : "Send, with nobody";
    byId("complete").checked = false;
    byId("send").disabled = true;
    input.value = "";
    listMatches();
    tell(`${picks[position] ? "Added" : "Removed"} ${people[position].name}.`);
    (picks[position] ? input : byId("yours")).focus();
  }

  // Rows move as people are added, so a stray tap must not be enough to send.
  byId("complete").onchange = ({ target }) => (byId("send").disabled = !target.checked);
  input.oninput = listMatches;
  input.onkeydown = ({ key, isComposing }) => {
    if (key === "Enter" && !isComposing && matches.length === 1) toggle(matches[0]);
  };
}

// Ask the person, and return their stored report. It comes a fixed time after they press Send, or a
// doubling of that time. The screen must stay as it is until the report has left: redrawing it
// takes longer with more picks, and the collector could time that.
async function ask(link, study, keep) {
  const people = await link.people();
  const own = people.findIndex(({ label }) => label === study.node);
  if (own < 0) throw new Stop("mismatch");
  const makeReport = hasHelpers
    ? await prepareSealedReport(pins.terms, own)
    : prepareReport(pins.terms, own, await link.briefing());
  fill("who", people[own].name === study.node ? study.node : `${people[own].name} (${study.node})`);
  if (Number.isFinite(study.deadline)) {
    const when = new Date(1000 * study.deadline).toLocaleString("en-GB", { dateStyle: "full", timeStyle: "short" });
    fill("deadline", `Please answer by ${when}, your time.`);
  }
  show("intro");
  const begun = pressed("start");
  // The search is made ready while the person reads, once the screen is drawn.
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const picks = new Uint8Array(people.length);
  offerPeople(people, own, picks);
  await begun;
  show("pick");
  const started = (await pressed("send")).timeStamp;

  const made = await makeReport(picks);
  const report = await keep(made);
  byId("earlier").hidden = report === made;
  let hold = HOLD_MILLISECONDS;
  while (started + hold < performance.now()) hold *= 2;
  await pause(started + hold - performance.now());
  return report;
}

// Returns the last screen.
async function visit() {
  if (!isSecureContext || top !== self) return "insecure";
  // Mail programs take a full stop or a bracket after a link for a part of it.
  const invitation = /^#(hg[0-9a-f]{40})(?![0-9a-f])/.exec(location.hash.toLowerCase())?.[1];
  if (!invitation) return "wrong-link";
  let report;
  const link = new Link(pins, invitation, async (retry) => {
    const [screen, button] = report ? ["unsent", "resend"] : ["offline", "retry"];
    // A button that is disabled outright would lose the keyboard's focus.
    const label = (textContent, ariaDisabled) => Object.assign(byId(button), { textContent, ariaDisabled });
    label("Try now", "false");
    fill("tried", `Last tried at ${new Date().toTimeString().slice(0, 8)}.`);
    show(screen);
    const online = new Promise((resolve) => (window.ononline = resolve));
    await Promise.race([pressed(button), online, retry]);
    label("Trying…", "true");
  });

  const study = await link.study();
  if (study.received) return "answered";
  if (study.round !== 1) return "late";
  const keep = await openStorage(invitation, pins.terms, study.node);
  report = (await keep()) ?? (await ask(link, study, keep));
  const sent = link.upload(report);
  show("sending");
  byId("pick").remove(); // the next user of this device must not find the picks
  await sent;
  return "done";
}

// The first request is on its way while the texts are filled in.
visit().then(show, (error) => show(error instanceof Stop ? error.message : "broken"));
for (const name of ["title", "question", "consent"]) if (pins[name]) fill(name, pins[name]);
if (pins.title) document.title = pins.title;
if (pins.consent) byId("start").textContent = "I agree. Start";
byId(pins.collector === "./" ? "from-collector" : "from-host").hidden = false;
fill("host", location.host);
fill("wait", "This can take a few seconds.");
for (const element of document.querySelectorAll("[data-only]")) {
  const kinds = hasHelpers ? ["helpers", pins.terms.protect] : ["local", "tie"];
  if (!kinds.includes(element.dataset.only)) element.remove();
}
if (hasHelpers) fill("most", pins.terms.max_contacts.toLocaleString("en"));
explainEpsilon();
onhashchange = () => location.reload();
