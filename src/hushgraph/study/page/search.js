// Finding people by typing, without regard to accents, letter case or punctuation.

// The letters that Unicode does not split into a plain one and a mark.
const PLAIN = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ð: "d", þ: "th", ħ: "h", ı: "i", ς: "σ" };

function fold(text) {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\p{M}\p{Cf}'’ʼ]/gu, "")
    .replace(/[ßæœøłđðþħıς]/g, (letter) => PLAIN[letter])
    .replace(/[\p{P}\s]+/gu, " ");
}

// Return a function from a query to the positions that hold all its words. Those that have them
// whole come first, and then those with words that start so.
function searchIn(people) {
  const lines = people.map(({ name, label }) => (name === label ? ` ${name} ` : ` ${name} ${label} `));
  const texts = fold(lines.join("\0")).split("\0");
  return (query) => {
    const words = fold(query).trim().split(" ");
    const [wholes, starts] = [words.map((word) => ` ${word} `), words.map((word) => ` ${word}`)];
    const ranks = [[], [], []];
    for (let position = 0; position < texts.length; position++) {
      const text = texts[position];
      if (holds(text, words)) ranks[!holds(text, starts) ? 2 : holds(text, wholes) ? 0 : 1].push(position);
    }
    return [].concat(...ranks);
  };
}

function holds(text, parts) {
  for (const part of parts) if (!text.includes(part)) return false;
  return true;
}
