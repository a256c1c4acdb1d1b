#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include "core/model/metric.hpp"

namespace stackpipe::call_graph::callgrind {

/// A malformed line. It is fatal, as names and positions depend on earlier lines. The catcher adds the place.
class BadLine : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Line {
  enum class Kind {
    blank,          ///< An empty line or a comment.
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
  std::uint64_t scale = 1;  ///< Converts the file's numbers to the metric's unit.
};

}  // namespace stackpipe::call_graph::callgrind
