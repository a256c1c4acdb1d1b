// A small service to record. usage: node --cpu-prof indexer.js [PASSES]
// With more than 5 passes, tokenize takes longer, as it would after a careless change.
const passes = Number(process.argv[2] ?? 5);
const text = "the quick brown fox jumps over the lazy dog ".repeat(2000);

function tokenize() {
  let words = 0;
  for (let pass = 0; pass < passes; pass++) {
    for (let at = 0; at < text.length; at++) words += text.charCodeAt(at) === 32 ? 1 : 0;
  }
  return words;
}

function rank(seed) {
  let score = seed;
  for (let step = 0; step < 400000; step++) score = (score * 31 + step) % 1000003;
  return score;
}

function serve(request) {
  return rank(tokenize() + request);
}

let sum = 0;
for (let request = 0; request < 60; request++) sum += serve(request);
console.log(sum);
