const path = require('path');

function fib(n) {
  let a = 0, b = 1;
  for (let i = 0; i < n * 3000; i++) [a, b] = [b, (a + b) % 1000];
  return a;
}

class Cart {
  constructor() { this.first = fib(20); }
  get size() { return fib(20); }
  static empty() { return fib(20); }
  total() {
    function line(n) { return fib(n); }
    return [10, 20].map((n) => line(n));
  }
}

function Till() {}
Till.prototype.open = function () { return fib(20); };

function tidy() {
  for (let i = 0; i < 1500; i++) path.normalize('/a/b/../c/' + i);
}

function scan() {
  return /(a|b)*c/.test('ab'.repeat(400));
}

function work() {
  for (const end = Date.now() + 500; Date.now() < end; ) {
    const cart = new Cart();
    cart.total(cart.size, Cart.empty(), new Till().open(), tidy(), scan());
  }
}

work();
import('./late.mjs');
