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
  bool is_optional = false;  ///< A filter that need not match anything.

  [[nodiscard]] Needs needs() const { return type->needs(options); }
};

struct ReaderStep : Step<ReaderType> {
  bool is_baseline = false;

  /// A program that is given no path may well make its samples from nothing.
  [[nodiscard]] bool needs_no_input() const {
    return type->about.has_no_file || (type->about.program && !options.is_given("path"));
  }
};
using FilterStep = Step<FilterType>;

struct WriterStep : Step<WriterType> {
  std::vector<FilterStep> filters;
};

}  // namespace stackpipe
