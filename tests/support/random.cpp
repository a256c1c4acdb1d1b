#include "tests/support/support.hpp"

namespace stackpipe::test {

std::vector<Stack> random_stacks(std::mt19937& random, std::size_t count) {
  std::vector<Stack> stacks;
  Stack stack;
  while (stacks.size() < count) {
    if (random() % 3 == 0) stack.resize(random() % (stack.size() + 1));
    while (stack.size() < 6 && random() % 3 == 0)
      stack.emplace_back(1, static_cast<char>('a' + random() % 3));
    stacks.push_back(stack);
    if (random() % 5 == 0) stacks.back().resize(random() % (stack.size() + 1));
  }
  return stacks;
}

std::string joined(const Stack& stack) {
  std::string text;
  for (const std::string& name : stack) text += (text.empty() ? "" : ";") + name;
  return text;
}

std::string random_perf(std::mt19937& random, std::size_t count) {
  std::string text;
  std::size_t clock = 1000;
  for (const Stack& stack : random_stacks(random, count)) {
    clock += random() % 20 == 0 ? 9000 : 300;
    const std::size_t time = clock - random() % 900;
    const std::size_t thread = random() % 3;
    text += fmt::format("worker {0}  100/10{0}  [00{1}] {2:5}.{3:06}: {4:10} cpu-clock:\n", thread,
                        random() % 2, time / 1'000'000, time % 1'000'000, 1'000'000 + random() % 3);
    for (auto name = stack.rbegin(); name != stack.rend(); ++name) {
      text +=
          fmt::format("\t{:16x} {}+0x1c (/usr/lib/lib{}.so)\n", 0x401000 + random() % 4, *name, random() % 2);
    }
    text += '\n';
  }
  return text;
}

}  // namespace stackpipe::test
