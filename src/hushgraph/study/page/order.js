// The order of positions, which is that of the labels' SHA-256 digests (FIPS 180-4).
//
// WebCrypto gives one digest a call, and 20,000 calls take seconds on a phone. Only these public
// labels are hashed here.

const PRIMES = [];
for (let n = 2; PRIMES.length < 64; n++) if (PRIMES.every((prime) => n % prime)) PRIMES.push(n);

// The first 32 bits after the point of a root. Whole numbers make it the same in every browser.
function rootBits(prime, degree) {
  let root = 0n;
  for (let bit = 1n << 35n; bit; bit >>= 1n) {
    if ((root | bit) ** degree <= BigInt(prime) << (32n * degree)) root |= bit;
  }
  return Number(BigInt.asIntN(32, root));
}

const FIRST_STATE = Int32Array.from(PRIMES.slice(0, 8), (prime) => rootBits(prime, 2n));
const ROUND_CONSTANTS = Int32Array.from(PRIMES, (prime) => rootBits(prime, 3n));
const rotated = (word, by) => (word >>> by) | (word << (32 - by));

// Mix the block in the first 16 of 64 words into a state.
function compress(state, words) {
  for (let k = 16; k < 64; k++) {
    const x = words[k - 15], y = words[k - 2];
    words[k] = words[k - 16] + (rotated(x, 7) ^ rotated(x, 18) ^ (x >>> 3)) + words[k - 7] + (rotated(y, 17) ^ rotated(y, 19) ^ (y >>> 10));
  }
  let a = state[0], b = state[1], c = state[2], d = state[3], e = state[4], f = state[5], g = state[6], h = state[7];
  for (let k = 0; k < 64; k++) {
    const first = (h + (rotated(e, 6) ^ rotated(e, 11) ^ rotated(e, 25)) + ((e & f) ^ (~e & g)) + ROUND_CONSTANTS[k] + words[k]) | 0;
    const second = ((rotated(a, 2) ^ rotated(a, 13) ^ rotated(a, 22)) + ((a & b) ^ (a & c) ^ (b & c))) | 0;
    h = g, g = f, f = e, e = (d + first) | 0, d = c, c = b, b = a, a = (first + second) | 0;
  }
  state[0] += a, state[1] += b, state[2] += c, state[3] += d, state[4] += e, state[5] += f, state[6] += g, state[7] += h;
}

// Eight words for each label, from a roster's bytes, in which a zero ends each.
function digestsOf(bytes, count) {
  const [digests, state, words] = [new Uint32Array(8 * count), new Int32Array(8), new Int32Array(64)];
  for (let label = 0, start = 0; label < count; label++) {
    const length = bytes.indexOf(0, start) - start;
    state.set(FIRST_STATE);
    for (let block = 0; block < length + 9; block += 64) {
      words.fill(0, 0, 16);
      for (let k = block; k <= length && k < block + 64; k++) {
        words[(k >> 2) & 15] |= (k < length ? bytes[start + k] : 0x80) << (24 - 8 * (k & 3));
      }
      if (block + 64 >= length + 9) words[15] = 8 * length;
      compress(state, words);
    }
    digests.set(state, 8 * label);
    start += length + 1;
  }
  return digests;
}

// For each position, the index of its label in the roster.
function orderOf(bytes, count) {
  const digests = digestsOf(bytes, count);
  return Array.from({ length: count }, (_, at) => at).sort((first, second) => {
    let k = 0;
    while (k < 7 && digests[8 * first + k] === digests[8 * second + k]) k++;
    return digests[8 * first + k] < digests[8 * second + k] ? -1 : 1;
  });
}
