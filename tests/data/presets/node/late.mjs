export function late() {
  let sum = 0;
  for (let i = 0; i < 3e7; i++) sum += i % 7;
  return sum;
}
late();
