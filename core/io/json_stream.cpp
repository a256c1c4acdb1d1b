#include "core/io/json_stream.hpp"

#include <fmt/core.h>
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include <deque>
#include <utility>

#include "core/error.hpp"
#include "core/text/escape.hpp"
#include "core/text/strings.hpp"

namespace stackpipe {
namespace {

constexpr std::size_t deepest_nesting = 1000;
constexpr std::string_view json_space = " \t\r\n";

std::string_view after_space(std::string_view text) {
  return text.substr(std::min(text.size(), text.find_first_not_of(json_space)));
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): RapidJSON names these functions.
class JsonStream::Text {
 public:
  using Ch = char;

  Text(ByteSource& input, std::uint64_t& line) : input_(input), line_(line) { refill(); }

  [[nodiscard]] char Peek() const { return block_[at_]; }
  char Take() {
    if (is_at_end()) return '\0';
    const char c = block_[at_];
    if (c == '\n') {
      ++line_;
      line_start_ = Tell() + 1;
    }
    if (++at_ == block_.size()) refill();
    return c;
  }
  [[nodiscard]] std::size_t Tell() const { return passed_ + at_; }

  // For parsing in place, which is not asked for.
  static char* PutBegin() { return nullptr; }
  static void Put(char /*c*/) {}
  static std::size_t PutEnd(char* /*begin*/) { return 0; }

  [[nodiscard]] bool is_at_end() const { return block_.empty(); }
  [[nodiscard]] std::size_t column() const { return Tell() - line_start_ + 1; }

 private:
  /// A block ends at a comma where it can, as no escape has one inside it.
  void refill() {
    constexpr std::size_t size = 1 << 16;
    passed_ += std::exchange(at_, 0);
    block_ = std::exchange(carried_, {});
    const std::size_t start = block_.size();
    block_.resize(start + size);
    block_.resize(start + input_.fill(block_.data() + start, size));
    if (const std::size_t comma = block_.rfind(','); block_.size() == start + size && comma != npos) {
      carried_ = block_.substr(comma + 1);
      block_.resize(comma + 1);
    }
    replace_lone_surrogates(block_);
  }

  ByteSource& input_;
  std::uint64_t& line_;
  std::string block_;
  std::string carried_;
  std::size_t at_ = 0;
  std::size_t passed_ = 0;
  std::size_t line_start_ = 0;
};

class JsonStream::Handler : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Handler> {
 public:
  using Kind = JsonValue::Kind;
  using Size = rapidjson::SizeType;

  explicit Handler(const JsonStream& stream) : stream_(stream) {}

  bool Null() { return add(Kind::null, ""); }
  bool Bool(bool value) { return add(Kind::boolean, value ? "true" : "false"); }
  bool RawNumber(const char* text, Size size, bool /*copy*/) { return add(Kind::number, {text, size}); }
  bool String(const char* text, Size size, bool /*copy*/) { return add(Kind::string, {text, size}); }
  bool StartArray() { return open(Kind::array); }
  bool StartObject() { return open(Kind::object); }
  bool EndArray(Size /*count*/) { return close(); }
  bool EndObject(Size /*count*/) { return close(); }

  bool Key(const char* text, Size size, bool /*copy*/) {
    if (!open_.empty()) {
      key_ = keep({text, size});
      return true;
    }
    path_.resize(levels_.back().path_size);
    path_.append(path_.empty() ? "" : ".").append(text, size);
    return find_visitor();
  }

 private:
  struct Level {
    std::size_t path_size;
    const Visit* visitor;
  };

  bool find_visitor() {
    const auto found = stream_.visitors_.find(path_);
    visitor_ = found != stream_.visitors_.end() ? &found->second : nullptr;
    return true;
  }

  std::string_view keep(std::string_view text) {
    if (kept_ == texts_.size()) texts_.emplace_back();
    return texts_[kept_++] = text;
  }

  bool add(Kind kind, std::string_view text) {
    if (!open_.empty()) {
      values_.push_back({kind, std::exchange(key_, {}), keep(text)});
    } else if (visitor_ != nullptr) {
      (*visitor_)(JsonValue{kind, {}, text});
    }
    return true;
  }

  bool open(Kind kind) {
    if (visitor_ != nullptr) {
      open_.push_back(values_.size());
      values_.push_back({kind, std::exchange(key_, {}), {}});
    } else {
      levels_.push_back({path_.size(), visitor_});
      if (kind == Kind::array) path_ += "[]";
      if (kind == Kind::array) find_visitor();
    }
    return levels_.size() + open_.size() <= deepest_nesting;
  }

  bool close() {
    if (open_.empty()) {
      path_.resize(levels_.back().path_size);
      visitor_ = levels_.back().visitor;
      levels_.pop_back();
      if (const auto closer = stream_.closers_.find(path_); closer != stream_.closers_.end())
        closer->second();
      return true;
    }
    values_[open_.back()].extent = values_.size() - open_.back();
    open_.pop_back();
    if (!open_.empty()) return true;
    (*visitor_)(values_[0]);
    values_.clear();
    kept_ = 0;
    return true;
  }

  const JsonStream& stream_;
  std::string path_;
  std::vector<Level> levels_;
  const Visit* visitor_ = nullptr;

  // The value that is being gathered for the visitor.
  std::vector<JsonValue> values_;
  std::vector<std::size_t> open_;
  std::string_view key_;
  std::deque<std::string> texts_;
  std::size_t kept_ = 0;
};
// NOLINTEND(readability-identifier-naming)

void JsonStream::read(ByteSource& input, const std::string& name) {
  Text text(input, line_);
  Handler handler(*this);
  const rapidjson::ParseResult result =
      rapidjson::Reader().Parse<rapidjson::kParseIterativeFlag | rapidjson::kParseNumbersAsStringsFlag>(
          text, handler);
  if (!result.IsError() && text.is_at_end()) return;
  std::string cause =
      "this is not valid JSON: " +
      (result.IsError() ? to_lower(rapidjson::GetParseError_En(result.Code())) : "a NUL byte");
  if (cause.ends_with('.')) cause.pop_back();
  if (text.is_at_end()) cause = "the JSON is cut off, and this format cannot be read in part";
  if (result.Code() == rapidjson::kParseErrorTermination)
    cause = fmt::format("JSON nesting is past the limit of {} levels", deepest_nesting);
  throw RunError(fmt::format("{}:{}:{}: {}", printable(name), line_ + 1, text.column(), cause));
}

std::string_view first_json_member(std::string_view text, std::string_view key) {
  const std::string quoted = '"' + std::string(key) + '"';
  for (std::size_t at = text.find(quoted); at != npos; at = text.find(quoted, at + 1)) {
    std::string_view rest = after_space(text.substr(at + quoted.size()));
    if (!consume_prefix(rest, ":")) continue;
    rest = after_space(rest);
    return consume_prefix(rest, "\"") ? take_until(rest, '"')
                                      : rest.substr(0, rest.starts_with('[') || rest.starts_with('{')
                                                           ? 1
                                                           : rest.find_first_of(",]} \t\r\n"));
  }
  return {};
}

bool starts_json_object(std::string_view text) {
  text = after_space(text);
  return consume_prefix(text, "{") && after_space(text).starts_with('"');
}

}  // namespace stackpipe
