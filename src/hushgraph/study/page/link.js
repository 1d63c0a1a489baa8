// The requests to a collector, none of whose replies is trusted.

// An end to the visit, named for the screen that explains it.
class Stop extends Error {}

const REFUSALS = new Map([
  ["wrong_invitation", "wrong-link"],
  ["round_not_open", "late"],
  ["different_report", "answered"],
]);

const sha256 = async (bytes) => new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
const hex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const utf8 = new TextEncoder();

class Link {
  // `patience` is awaited after each failure that may pass, and is given the timer of the next try.
  constructor(pins, invitation, patience) {
    Object.assign(this, { pins, invitation, patience });
  }

  // Whom the invitation is for, and how far the study has come. Its terms must be the pinned ones.
  async study() {
    const study = parsed(await this.exchange("study"));
    const listed = (terms) => JSON.stringify(Object.entries(terms ?? {}).sort());
    if (listed(study.terms) !== listed(this.pins.terms)) throw new Stop("mismatch");
    if (typeof study.node !== "string") throw new Stop("mismatch");
    return study;
  }

  // Everyone's label and name, by position.
  async people() {
    const labels = await this.list("roster", this.pins.terms.roster_sha256);
    const names = this.pins.names_sha256 ? await this.list("names", this.pins.names_sha256) : [];
    if (new Set(labels).size < labels.length) throw new Stop("mismatch");
    const digests = await Promise.all(labels.map((label) => sha256(utf8.encode(label))));
    return labels
      .map((label, at) => ({ label, name: names[at] || label, digest: digests[at] }))
      .sort((a, b) => compareBytes(a.digest, b.digest));
  }

  async briefing() {
    return this.pins.terms.groups > 1 ? this.exchange("rounds/1/briefing") : new Uint8Array();
  }

  async upload(report) {
    await this.exchange("rounds/1/report", report);
  }

  async list(path, digest) {
    const bytes = await this.exchange(path);
    if (hex(await sha256(bytes)) !== digest) throw new Stop("mismatch");
    const texts = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes).split("\0");
    if (texts.pop() !== "" || texts.length !== this.pins.terms.size) throw new Stop("mismatch");
    // A vast name is slow to draw, and so the collector could time who looks at it.
    if (texts.some((text) => utf8.encode(text).length > 1000)) throw new Stop("mismatch");
    return texts;
  }

  async exchange(path, body) {
    for (let tries = 1; ; tries++) {
      // Set before the request, so that no work on the screen meanwhile can move it.
      const retry = pause(Math.min(1000 * 2 ** tries, 30_000));
      const { status, bytes } = await this.attempt(path, body).catch(() => ({ status: 503 }));
      if (status === (body ? 204 : 200)) return bytes;
      if (status < 500 && status !== 408 && status !== 429) {
        throw new Stop(REFUSALS.get(parsed(bytes).error) ?? "mismatch");
      }
      await this.patience(retry);
    }
  }

  async attempt(path, body) {
    const reply = await fetch(`${this.pins.collector}v1/${path}`, {
      method: body ? "PUT" : "GET",
      body,
      headers: { Authorization: `Bearer ${this.invitation}` },
      cache: "no-store",
      credentials: "omit",
      redirect: "error",
      signal: AbortSignal.timeout?.(120_000),
    });
    return { status: reply.status, bytes: new Uint8Array(await reply.arrayBuffer()) };
  }
}

function compareBytes(first, second) {
  let at = 0;
  while (at < first.length - 1 && first[at] === second[at]) at++;
  return first[at] - second[at];
}

function parsed(bytes) {
  try {
    return JSON.parse(new TextDecoder().decode(bytes)) ?? {};
  } catch {
    return {};
  }
}
