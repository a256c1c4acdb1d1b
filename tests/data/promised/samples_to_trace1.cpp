// A program that uses all of samples_to_trace.hpp as it was released.
#include <iostream>
#include <stackpipe/samples_to_trace.hpp>

int main() {
  const std::vector<stackpipe::TraceSample> samples{{7.5, {"main"}}, {9.2, {"main", "f"}}, {10.7, {"main"}}};
  for (const std::size_t min_count : {1, 2}) {
    for (const auto& [kind, ts, name] : stackpipe::samples_to_trace(samples, min_count))
      std::cout << (kind == stackpipe::TraceEvent::Kind::start ? '+' : '-') << name << '@' << ts << ' ';
  }
  std::cout << '\n';
}
