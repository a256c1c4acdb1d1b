#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "core/component/reader.hpp"
#include "core/model/metric.hpp"
#include "core/model/sample.hpp"
#include "core/text/lines.hpp"

namespace stackpipe::pprof {

/// Interprets the numbers before the `@` in a debug=1 profile. They are raw sampled values, which are scaled
/// up to estimated totals as pprof does.
class DebugScale {
 public:
  static bool is_title(std::string_view line);
  static bool is_setting(std::string_view line);

  /// Reads the title and the settings under it.
  explicit DebugScale(const Lines& head);

  [[nodiscard]] const std::vector<Metric>& metrics() const { return metrics_; }

  [[nodiscard]] PeriodType period_type() const;

  /// The total that the title states, if any, and one record's share of that total. Neither is scaled.
  [[nodiscard]] const std::optional<StatedTotal>& stated_total() const { return stated_total_; }
  [[nodiscard]] Value part_of_total(std::string_view numbers) const;

  /// Appends a value for each metric, and any label that the numbers give. False if they are malformed.
  bool read(std::string_view numbers, Values& values, Labels& labels) const;

 private:
  enum class Kind { count, heap, contention };

  void take_heap_title(std::string_view line);
  void add_heap_pair(std::uint64_t objects, std::uint64_t bytes, Values& values) const;

  Kind kind_ = Kind::count;
  std::vector<Metric> metrics_;
  std::optional<StatedTotal> stated_total_;
  std::uint64_t period_ = 1;  ///< Mean bytes between heap samples, or contentions for each one recorded.
  bool has_allocations_ = false;
  bool is_scaled_ = false;  ///< The contentions are estimates of the whole already.
  std::uint64_t cycles_a_second_ = 0;
};

}  // namespace stackpipe::pprof
