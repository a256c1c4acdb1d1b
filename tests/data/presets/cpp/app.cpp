#include <algorithm>
#include <chrono>
#include <functional>
#include <string>
#include <thread>
#include <vector>

volatile long sink;

namespace {
long fib(int n) {
  long a = 0, b = 1;
  for (int i = 0; i < n * 10000; ++i) b = (a += b) % 1000;
  return a;
}
}  // namespace

namespace shop {
template <typename T>
struct Cart {
  Cart() { sink = fib(10); }
  long operator()(T n) const { return fib(n); }
  bool operator<(const Cart&) const { return fib(10) < 0; }
  explicit operator bool() const { return fib(10) < 0; }
};

template <typename T>
std::vector<unsigned long> total(const T& price) { return {static_cast<unsigned long>(price(10))}; }

template <typename T>
auto twice(T n) -> decltype(n + n) { return fib(n); }

template <typename T>
const T* operator<<(const Cart<T>&, T n) { sink = fib(n); return nullptr; }

std::string label(int n) { return std::to_string(fib(n)); }
}  // namespace shop

void work(int milliseconds) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(milliseconds);
  while (std::chrono::steady_clock::now() < end) {
    const shop::Cart<int> cart;
    sink = cart(10) + (cart < cart) + bool(cart) + shop::twice(10) + shop::label(10).size();
    cart << 10;
    shop::total([](int n) { return fib(n); });
    const std::function<long(int)> call = [](auto n) { return fib(n); };
    call(10);
    int numbers[] = {2, 1};
    std::sort(numbers, numbers + 2, [](int, int) { return fib(5) < 0; });
  }
}

int main() {
  std::thread(work, 500).join();
  work(2000);
}
