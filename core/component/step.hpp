#pragma once

#include "core/component/registry.hpp"

namespace stackpipe {

/// A component with valid options. It must not outlive the registry.
template <typename Type>
struct Step {
  const Type* type;
  Options options;
  std::string id{};
  bool is_from_preset = false;
  bool is_locked = false;
  bool is_optional = false;  ///< No warning is given if the filter matches nothing.

  [[nodiscard]] Needs needs() const { return type->needs(options); }
};

struct ReaderStep : Step<ReaderType> {
  bool is_baseline = false;

  /// True also for a program without a path, which may generate its samples without any input.
  [[nodiscard]] bool needs_no_input() const {
    return type->about.has_no_file || (type->about.program && !options.is_given("path"));
  }
};
using FilterStep = Step<FilterType>;

struct WriterStep : Step<WriterType> {
  std::vector<FilterStep> filters;
};

}  // namespace stackpipe
