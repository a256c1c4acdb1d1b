function price(n) { let sum = 0; for (let i = 0; i < n; i++) sum += Math.sqrt(i); return sum; }
function ticket(n) { return Array.from({ length: n }, (_, seat) => ({ seat })); }
function sell(rounds) {
  const sold = [];
  for (let i = 0; i < rounds; i++) sold.push(price(400000), ticket(1000));
  return sold;
}
globalThis.sold = sell(20);
