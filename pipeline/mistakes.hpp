#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/error.hpp"

namespace stackpipe {

/// The text of each pipeline file, by the name that places give it.
using SourceTexts = std::map<std::string, std::string>;

/// Gathers what is wrong with a pipeline, so that all of it is reported at once.
class Mistakes {
 public:
  void add(const std::string& place, const std::string& cause);

  /// Notes a PlacedError that `action` throws. Returns false if it did.
  template <typename Action>
  bool attempt(Action action) {
    try {
      action();
      return true;
    } catch (const PlacedError& error) {
      add(error.place(), error.cause());
      return false;
    }
  }

  [[nodiscard]] bool is_empty() const { return all_.empty(); }

  /// Throws a UsageError that lists any mistakes in file order, each with its source line and a caret.
  void throw_if_any(const SourceTexts& texts) const;

 private:
  std::vector<std::pair<std::string, std::string>> all_;
  std::size_t untold_ = 0;
};

}  // namespace stackpipe
