// Making a report, as docs/wire-format.md defines it. It knows no screen and no network.

// The hundredths of ε that this end of a tie spends on its pair bits, and on its counts.
const SHARES = {
  triangles: [100n, 0n],
  four_cycles: [100n, 0n],
  summary: [70n, 15n],
  table: [0n, 50n],
  edges: [0n, 50n],
  stars: [0n, 50n],
  degrees: [0n, 50n],
  degree_distribution: [0n, 50n],
};

// Draw all the noise, and return the function that turns picks into the report's bytes.
// The picks are a 0 or a 1 for each position, and `groupOf` is the briefing of round 1.
//
// Privacy: a pick moves one bit if that person comes earlier, and one count by 1 whatever the
// briefing holds. The noise is drawn before anyone is picked, so the time that it takes can't show
// in the sending. The rest does the same work for any picks, and fills the same number of bytes.
function prepareReport(terms, position, groupOf) {
  const [top, bottom = 1n] = terms.epsilon.split("/").map(BigInt);
  const [onBits, onCounts] = SHARES[terms.statistic].map((share) => [top * share, bottom * 100n]);
  const flips = drawFlips(onBits[0] ? position : 0, onBits);
  const groups = onCounts[0] ? (terms.groups ?? 1) : 0;
  const noise = Array.from({ length: groups }, () => drawLaplace(onCounts));

  return (picks) => {
    const start = Math.ceil(flips.length / 8);
    const report = new Uint8Array(start + 8 * groups);
    for (let k = 0; k < flips.length; k++) report[k >> 3] |= (picks[k] ^ flips[k]) << (k & 7);
    const counts = new Uint32Array(groups);
    for (let k = 0; groups && k < terms.size; k++) {
      if (k !== position) counts[(groupOf[k] ?? 0) % groups] += picks[k];
    }
    const numbers = new DataView(report.buffer, start);
    noise.forEach((drawn, at) => numbers.setBigInt64(8 * at, BigInt(counts[at]) + drawn, true));
    return report;
  };
}
