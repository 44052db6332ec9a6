// Writes a manifest for manifest.sh to standard output. The same arguments give the same bytes.
//
//   node manifest-generate.mjs ENTRIES valid|rich|faulty|same-identifier|contexts|one-line
import { once } from "node:events";

const [count, shape] = [Number(process.argv[2]), process.argv[3]];

const TOPICS = "tides invoices weather flights recipes patents parcels genomes tickets".split(" ");
const VERBS = "Finds Compares Summarises Tracks Checks Translates Exports".split(" ");
const PLACES = ["Lisbon", "Osaka", "São Paulo", "Nairobi", "Zürich", "Denver", "Perth", "Oslo"];
const TYPES = [
  "application/mcp-server-card+json",
  "application/a2a-agent-card+json",
  "application/mcp-server-card+json",
  "application/agent-skills+md",
  "application/agent-skills+zip",
];

let state = 1;
/** @param {number} limit */
function below(limit) {
  state = (state * 48271) % 2147483647;
  return state % limit;
}

/** @param {string[]} choices */
const pick = (choices) => choices[below(choices.length)];

/**
 * @param {string} name
 * @param {string} description
 */
function card(name, description) {
  const $schema = "https://static.modelcontextprotocol.io/schemas/v1/server-card.schema.json";
  return { $schema, name: `arpa.ard/${name}`, version: "1.0.0", description };
}

/**
 * One entry in ten embeds its artifact, one in five has a trust manifest, and one in twenty has a
 * context of its own. In the shape `rich`, each has tags, capabilities and a date.
 * @param {number} index
 */
function entry(index) {
  const [topic, verb, place] = [pick(TOPICS), pick(VERBS), pick(PLACES)];
  // Nobody can own a name under .arpa, yet it draws no remark as an example.
  const publisher = `team${below(2000)}.ard.arpa`;
  const name = `${topic}-${index}`;
  const queries = [`show ${topic} near ${place}`, `what changed in ${topic}`, `list my ${topic}`];
  /** @type {Record<string, unknown>} */
  const made = {
    identifier: `urn:air:${publisher}:${below(2) ? "tools:" : ""}${name}`,
    displayName: `${place} ${topic}`,
    type: pick(TYPES),
    description: `${verb} ${topic} for customers in ${place}, with daily updates.`,
    representativeQueries: queries.slice(0, 2 + below(2)),
  };
  if (below(10)) made.url = `https://${publisher}/cards/${name}.json`;
  else Object.assign(made, { type: TYPES[0], data: card(name, `${verb} "${topic}"`) });
  if (below(4) || shape === "rich") made.tags = [topic, place];
  if (below(2) || shape === "rich") made.capabilities = [`${verb}Tool`, "Search"];
  if (below(4) && !made.data) made.version = `${below(4)}.${below(20)}.0`;
  if (below(2) || shape === "rich") {
    made.updatedAt = `2026-0${1 + below(9)}-${10 + below(18)}T09:30:00Z`;
  }
  if (!below(4)) made.metadata = { region: place, rateLimit: below(1000), beta: !below(2) };
  if (!below(5)) made.trustManifest = { identity: `did:web:${publisher}`, identityType: "did" };
  if (!below(20) || shape === "contexts") {
    made["@context"] = { team: `https://${publisher}/ns#` };
    made["team:tier"] = "gold";
  }
  return made;
}

/** @type {((made: Record<string, unknown>) => unknown)[]} */
const FAULTS = [
  (made) => (made.identifier = String(made.identifier).replace("urn:air:", "urn:ai:")),
  (made) => delete made.displayName,
  (made) => (made.tags = "one, two"),
  (made) => Object.assign(made, { url: "https://ard.arpa/card.json", data: {} }),
  (made) => (made.type = 7),
];

/** @param {string} text */
async function write(text) {
  if (!process.stdout.write(text)) await once(process.stdout, "drain");
}

const newline = shape === "one-line" ? "" : "\n";
let text = `{"specVersion":"1.0","entries":[`;
for (let index = 0; index < count; index++) {
  const made = entry(index);
  if (shape === "faulty") FAULTS[below(FAULTS.length)](made);
  if (shape === "same-identifier") made.identifier = "urn:air:team0.ard.arpa:tides";
  // The only fault is at the very end, so that its column has to be counted.
  if (shape === "one-line" && index === count - 1) delete made.displayName;
  text += `${index ? "," : ""}${newline}${JSON.stringify(made)}`;
  if (text.length > 1 << 16) {
    await write(text);
    text = "";
  }
}
await write(`${text}${newline}]}\n`);
