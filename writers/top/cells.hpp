#pragma once

#include <fmt/core.h>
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
    IdIndex<FunctionId> first_of_name;
    for (std::size_t i = 0; i < names.size(); ++i) {
      const auto own = id_at<FunctionId>(i);
      const std::string_view name = names[own].name;
      if (first_of_name.find_or_add(
              hash_text(name), [&](FunctionId id) { return names[id].name == name; }, [&] { return own; }) !=
          own)
        shared_names_.insert(name);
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
