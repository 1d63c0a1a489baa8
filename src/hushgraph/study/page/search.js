// Finding people by typing, without regard to accents, letter case or punctuation.

// The letters that Unicode does not split into a plain one and a mark.
const PLAIN = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ð: "d", þ: "th", ħ: "h", ı: "i", ς: "σ" };

function fold(text) {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\p{M}\p{Cf}'’ʼ]/gu, "")
    .replace(/[ßæœøłđðþħıς]/g, (letter) => PLAIN[letter])
    .replace(/[\p{P}\s]+/gu, " ")
    .trim();
}

// Return a function from a query to the positions that hold all its words. Those that have them
// whole come first, and then those with words that start so.
function searchIn(people) {
  const texts = people.map(({ name, label }) => ` ${fold(name === label ? name : `${name} ${label}`)} `);
  return (query) => {
    const words = fold(query).split(" ");
    const tests = [words.map((word) => ` ${word} `), words.map((word) => ` ${word}`), words];
    const ranks = tests.map(() => []);
    texts.forEach((text, position) => {
      const holds = (parts) => parts.every((part) => text.includes(part));
      if (holds(words)) ranks[tests.findIndex(holds)].push(position);
    });
    return [].concat(...ranks);
  };
}
