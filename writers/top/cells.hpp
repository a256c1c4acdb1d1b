#pragma once

#include <fmt/core.h>
#include <tsl/robin_map.h>
#include <tsl/robin_set.h>

#include "core/model/metric.hpp"
#include "core/text/hash.hpp"
#include "core/text/units.hpp"
#include "writers/shared/function_names.hpp"
#include "writers/top/table.hpp"

namespace stackpipe::top {

/// Formats the amounts of one profile for a table.
class CellFormat {
 public:
  CellFormat(const std::string& unit, Value whole)
      : spell_(unit), has_scale_(nanoseconds_in(unit) || bytes_in(unit)), whole_(whole) {}

  /// A plain count has no unit here, because the title names it once for the whole column.
  [[nodiscard]] Cell amount(Value value) const {
    return {has_scale_ ? spell_(value) : group_thousands(value.scaled(1).to_string()), value.to_string()};
  }

  [[nodiscard]] Cell share(Value value) const {
    return {format_share(value.share_of(whole_)), fmt::format("{:.9g}", value.share_of(whole_))};
  }

 private:
  AmountFormat spell_;
  bool has_scale_;
  Value whole_;
};

/// Tells functions with the same name apart by their file and line.
class Namesakes {
 public:
  explicit Namesakes(const FunctionNames& names)
      : shows_all_places_(names.granularity() == Granularity::line) {
    // Two functions with one name differ in their places, so at least one of them has a place.
    tsl::robin_map<std::string_view, std::size_t, Hash> counts;
    for (std::size_t i = 0; i < names.size(); ++i) {
      const FunctionName& function = names[id_at<FunctionId>(i)];
      if (function.has_place()) counts[function.name] = 0;
    }
    for (std::size_t i = 0; i < names.size() && !counts.empty(); ++i) {
      const auto entry = counts.find(names[id_at<FunctionId>(i)].name);
      if (entry != counts.end() && ++entry.value() == 2) shared_names_.insert(entry->first);
    }
  }

  [[nodiscard]] Cell cell_for(const FunctionName& function) const {
    return {std::string(function.name), "",
            shows_all_places_ || shared_names_.contains(function.name) ? function.place() : ""};
  }

 private:
  bool shows_all_places_;
  tsl::robin_set<std::string_view, Hash> shared_names_;
};

}  // namespace stackpipe::top
