#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "core/model/metric.hpp"

namespace stackpipe::call_graph::callgrind {

/// Names and positions build on earlier lines, so no line can be skipped. Whoever knows the place adds it.
class BadLine : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Line {
  enum class Kind {
    blank,          ///< Or a comment.
    header,         ///< `events: Ir`
    specification,  ///< `fn=(1) main`, `calls=1 20`
    costs,          ///< `+2 150`
    other,
  };

  explicit Line(std::string_view text);

  Kind kind = Kind::other;
  std::string_view key;
  std::string_view value;
};

/// A word of an `events:` line.
struct Event {
  /// Xdebug and pprof put a unit in the name: `Time_(10ns)`, `cpu(ms)`.
  explicit Event(std::string_view word);

  std::string word;
  Metric metric;
  std::uint64_t scale = 1;  ///< From the file's numbers to the metric's unit.
};

}  // namespace stackpipe::call_graph::callgrind
