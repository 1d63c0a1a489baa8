// Exact noise, in whole numbers alone. A fraction is a pair of BigInts.

function randomWords(count) {
  const words = new BigUint64Array(count);
  // One call fills at most 65,536 bytes.
  for (let at = 0; at < count; at += 8192) crypto.getRandomValues(words.subarray(at, at + 8192));
  return words;
}

// The flip probability times 2^64. Every division in the series rounds e^ε down, toward more noise.
function flipThreshold([top, bottom]) {
  if (top > 64n * bottom) [top, bottom] = [64n, 1n];
  const one = 1n << 256n;
  let sum = one;
  for (let term = one, k = 1n; term > 0n; term = (term * top) / (bottom * k++)) sum += term;
  return ((one << 64n) + sum - 1n) / sum;
}

// One byte for each bit of randomized response: 1 if it is to be flipped.
function drawFlips(count, epsilon) {
  const threshold = flipThreshold(epsilon);
  return Uint8Array.from(randomWords(count), (word) => word < threshold);
}

function uniformBelow(bound) {
  const bits = bound.toString(2).length;
  for (;;) {
    const digits = randomWords(Math.ceil(bits / 64)).reduce((all, word) => (all << 64n) | word, 0n);
    const value = BigInt.asUintN(bits, digits);
    if (value < bound) return value;
  }
}

// True with probability exp(−top/bottom), for a fraction of at most 1.
function coinOfExp(top, bottom) {
  let k = 1n;
  while (uniformBelow(bottom * k) < top) k++;
  return k % 2n === 1n;
}

// An integer x with probability ∝ exp(−|x|·top/bottom), by the method of Canonne, Kamath and
// Steinke, "The Discrete Gaussian for Differential Privacy" (2020).
function drawLaplace([top, bottom]) {
  for (;;) {
    const part = uniformBelow(bottom);
    if (!coinOfExp(part, bottom)) continue;
    let wholes = 0n;
    while (coinOfExp(1n, 1n)) wholes++;
    const size = (part + wholes * bottom) / top;
    if (uniformBelow(2n) === 1n) return size;
    if (size > 0n) return -size;
  }
}
