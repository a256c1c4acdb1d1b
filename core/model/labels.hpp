#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace stackpipe {

/// Keys with their values. A key may come more than once. A value is a text or a `LabelNumber`.
using Labels = std::vector<std::pair<std::string, std::string>>;

/// A label's value that is a whole number, perhaps with a unit of time or size. It is held as `12` or `12
/// ms`, so that it survives the formats whose labels are only text.
struct LabelNumber {
  std::int64_t number = 0;
  std::string_view unit{};

  /// Returns nothing if `value` is not such a number.
  static std::optional<LabelNumber> parse(std::string_view value);
  [[nodiscard]] std::string to_string() const;
};

/// The labels to keep while reading. The others are dropped, so that equal stacks merge.
struct WantedLabels {
  /// A label with more values than this is taken for an id, which is useless for selecting samples.
  static constexpr std::size_t few_values = 256;

  enum class Others { none, few_valued, all };
  Others others = Others::none;  ///< Which labels to keep besides those in `keys`.
  std::vector<std::string> keys{};

  static WantedLabels all() { return {Others::all}; }
  [[nodiscard]] bool has_all() const { return others == Others::all; }
};

}  // namespace stackpipe
