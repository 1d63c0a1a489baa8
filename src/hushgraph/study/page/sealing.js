// Making the report of a study with helpers, as docs/helper-protocol.md defines it.

const PRIME = 2n ** 61n - 1n;

const joined = (...parts) => {
  const whole = new Uint8Array(parts.reduce((length, part) => length + part.length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(typeof part === "string" ? utf8.encode(part) : part, at);
    at += part.length;
  }
  return whole;
};
const rawKey = (bytes, algorithm, ...uses) => crypto.subtle.importKey("raw", bytes, algorithm, false, uses);

async function hmac(key, ...parts) {
  const imported = await rawKey(key, { name: "HMAC", hash: "SHA-256" }, "sign");
  return new Uint8Array(await crypto.subtle.sign("HMAC", imported, joined(...parts)));
}

// Single-shot HPKE (RFC 9180) in base mode, with X25519, HKDF-SHA256 and AES-128-GCM. WebCrypto has
// the parts, and HKDF is one HMAC for each of its two halves at these lengths.
async function seal(recipient, info, message) {
  const [kem, suite] = [joined("KEM", [0, 32]), joined("HPKE", [0, 32, 0, 1, 0, 1])];
  const extract = (id, label, input, salt = new Uint8Array(32)) => hmac(salt, "HPKE-v1", id, label, input);
  const expand = async (id, key, label, context, length) =>
    (await hmac(key, [0, length], "HPKE-v1", id, label, context, [1])).slice(0, length);

  const own = await crypto.subtle.generateKey("X25519", false, ["deriveBits"]);
  const enc = new Uint8Array(await crypto.subtle.exportKey("raw", own.publicKey));
  const theirs = { name: "X25519", public: await rawKey(recipient, "X25519") };
  const common = new Uint8Array(await crypto.subtle.deriveBits(theirs, own.privateKey, 256));
  const shared = await expand(kem, await extract(kem, "eae_prk", common), "shared_secret", joined(enc, recipient), 32);
  const context = joined([0], await extract(suite, "psk_id_hash", []), await extract(suite, "info_hash", info));
  const secret = await extract(suite, "secret", [], shared);
  const key = await rawKey(await expand(suite, secret, "key", context, 16), "AES-GCM", "encrypt");
  const iv = await expand(suite, secret, "base_nonce", context, 12);
  return joined(enc, new Uint8Array(await crypto.subtle.encrypt({ name: "AES-GCM", iv }, key, message)));
}

// A seed's uniform elements.
async function maskOf(seed, length, attempt = 0) {
  const key = await rawKey(await hmac(seed, "mask"), "AES-GCM", "encrypt");
  const cipher = { name: "AES-GCM", iv: joined([attempt], new Uint8Array(11)) };
  const stream = new DataView(await crypto.subtle.encrypt(cipher, key, new Uint8Array(8 * length)));
  const mask = Array.from({ length }, (_, at) => stream.getBigUint64(8 * at, true) & PRIME);
  return mask.includes(PRIME) ? maskOf(seed, length, attempt + 1) : mask;
}

// Draw the masks, and return the function that turns picks into the report's bytes.
//
// Privacy: each server lacks one seed, and a seed opens only with these terms, this position and
// this masked row. The work is the same for any picks, and fills the same number of bytes.
async function prepareSealedReport(terms, position) {
  const length = terms.size + terms.max_contacts;
  const seeds = [0, 1, 2].map(() => crypto.getRandomValues(new Uint8Array(32)));
  const commitments = await Promise.all(seeds.map((seed) => hmac(seed, "commitment")));
  const masks = await Promise.all(seeds.map((seed) => maskOf(seed, length)));
  const digest = await sha256(utf8.encode(JSON.stringify(terms, Object.keys(terms).sort())));
  const keyOf = (helper) => Uint8Array.from(terms.servers[helper].slice(3, 67).match(/../g), (pair) => parseInt(pair, 16));
  await seal(keyOf(1), [], new Uint8Array()); // an old browser fails here, before anyone is picked

  // Each entry is masked as a 0 and as a 1, so that sending only copies one of the two.
  const both = new DataView(new ArrayBuffer(16 * length));
  for (let k = 0; k < length; k++) {
    const zero = (3n * PRIME - masks[0][k] - masks[1][k] - masks[2][k]) % PRIME;
    both.setBigUint64(16 * k, zero, true);
    both.setBigUint64(16 * k + 8, (zero + 1n) % PRIME, true);
  }
  const words = new Int32Array(both.buffer);

  return async (picks) => {
    const slack = terms.max_contacts - picks.reduce((sum, pick) => sum + pick, 0);
    const masked = new Int32Array(2 * length);
    for (let k = 0; k < length; k++) {
      const bit = k < terms.size ? picks[k] : Number(k - terms.size < slack);
      masked[2 * k] = words[4 * k + 2 * bit];
      masked[2 * k + 1] = words[4 * k + 2 * bit + 1];
    }
    const shown = joined(...commitments, new Uint8Array(masked.buffer));
    const bound = joined("hushgraph report", digest, await sha256(shown), [position & 255, position >> 8, 0, 0]);
    const parts = [1, 2].map((helper) => seal(keyOf(helper), joined(bound, [helper]), joined(seeds[0], seeds[3 - helper])));
    return joined(shown, ...(await Promise.all(parts)));
  };
}
