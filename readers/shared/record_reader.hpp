#pragma once

#include <functional>
#include <memory>

#include "core/component/reader.hpp"

namespace stackpipe {

/// A RecordReader that constructs each Parser from one Dialect, which holds what the head of the input
/// showed. A parser may keep a reference to the dialect.
template <typename Parser, typename Dialect>
class DialectReader final : public RecordReader {
 public:
  using StartsRecord = std::function<bool(std::string_view line, std::string_view previous)>;

  /// Without `starts_record`, every line starts a record.
  explicit DialectReader(Dialect dialect, StartsRecord starts_record = {})
      : dialect_(std::move(dialect)), starts_record_(std::move(starts_record)) {}

  [[nodiscard]] bool starts_record(std::string_view line, std::string_view previous) const override {
    return !starts_record_ || starts_record_(line, previous);
  }

  [[nodiscard]] std::unique_ptr<RecordParser> make_parser() const override {
    return std::make_unique<Parser>(dialect_);
  }

 private:
  Dialect dialect_;
  StartsRecord starts_record_;
};

}  // namespace stackpipe
