// A service with eight kinds of work, for gate.py to record.
// usage: node --cpu-prof service.js [STEP=FACTOR...]    A factor scales the work of one step, or of `all`.
const factors = Object.fromEntries(process.argv.slice(2).map((pair) => pair.split("=")));
const text = "the quick brown fox jumps over the lazy dog ".repeat(200);
const orders = Array.from({ length: 300 }, (_, id) => ({ id, price: (id * 7919) % 1000, label: `item ${id}` }));
const encoded = JSON.stringify(orders);

// Each step does `rounds` times a fixed amount of work.
const steps = {
  tokenize(rounds) {
    let words = 0;
    for (let at = 0; at < 20000 * rounds; at++) words += text.charCodeAt(at % text.length) === 32 ? 1 : 0;
    return words;
  },
  rank(rounds) {
    let score = 1;
    for (let step = 0; step < 15000 * rounds; step++) score = (score * 31 + step) % 1000003;
    return score;
  },
  parse(rounds) {
    let size = 0;
    for (let round = 0; round < rounds; round++) size += JSON.parse(encoded).length;
    return size;
  },
  encode(rounds) {
    let size = 0;
    for (let round = 0; round < rounds; round++) size += JSON.stringify(orders).length;
    return size;
  },
  order(rounds) {
    let first = 0;
    for (let round = 0; round < rounds; round++) first += [...orders].sort((a, b) => a.price - b.price)[0].id;
    return first;
  },
  redact(rounds) {
    let size = 0;
    for (let round = 0; round < rounds; round++) size += text.replace(/[aeiou]\w/g, "*").length;
    return size;
  },
  index(rounds) {
    const counts = new Map();
    for (let at = 0; at < 2000 * rounds; at++) counts.set(at % 997, (counts.get(at % 997) ?? 0) + 1);
    return counts.size;
  },
  price(rounds) {
    let sum = 0;
    for (let at = 1; at < 4000 * rounds; at++) sum += Math.log(at) * Math.sqrt(at);
    return sum;
  },
};

let sum = 0;
for (let request = 0; request < 50; request++) {
  for (const [name, step] of Object.entries(steps)) sum += step(10 * (factors[name] ?? 1) * (factors.all ?? 1));
}
console.log(sum);
