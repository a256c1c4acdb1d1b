#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "core/io/byte_source.hpp"
#include "readers/json/parser.hpp"

namespace stackpipe {

/// Reads one JSON document of any size, and holds only the values that are asked for, one at a time. A path
/// looks like `profiles[].name`, where `[]` is each item of an array.
class JsonStream {
 public:
  using Visit = std::function<void(const JsonValue&)>;

  explicit JsonStream(const Limits& limits, unsigned jobs = 1) : limits_(limits), jobs_(jobs) {}

  void on_value(const std::string& path, Visit visit) { visitors_[path] = std::move(visit); }
  /// Calls `visit` at the end of each object or array at `path`.
  void on_close(const std::string& path, std::function<void()> visit) { closers_[path] = std::move(visit); }

  /// Lets further objects follow the first, as in files that were joined.
  void allow_several_documents() { allows_several_ = true; }

  /// Throws a RunError with `name` and the place if the document is not valid or not whole.
  void read(ByteSource& input, const std::string& name);

  /// The index of the line that is being read.
  [[nodiscard]] std::uint64_t line() const { return line_; }

 private:
  class Text;
  class Handler;

  Limits limits_;
  unsigned jobs_;
  std::map<std::string, Visit, std::less<>> visitors_;
  std::map<std::string, std::function<void()>, std::less<>> closers_;
  std::uint64_t line_ = 0;
  bool allows_several_ = false;
};

/// Returns the first scalar that follows `"key":` in `text`, without its quotes. For an array or an object
/// the result is the opening bracket, and for a missing key it is empty.
std::string_view first_json_member(std::string_view text, std::string_view key);

/// Returns the text of the first value at one of `paths`; that text is empty for an array or an object.
/// `text` is the start of a document, and the search ends where it stops being valid.
std::optional<std::string> first_json_value(std::string_view text, const std::vector<std::string>& paths);

/// Whether a text starts as a JSON object does.
bool starts_json_object(std::string_view text);

}  // namespace stackpipe
