#include "readers/json/stream.hpp"

#include <fmt/core.h>

#include <deque>
#include <utility>

#include "core/error.hpp"
#include "core/text/escape.hpp"
#include "core/text/strings.hpp"
#include "readers/json/array_items.hpp"
#include "readers/json/events.hpp"

namespace stackpipe {

// NOLINTBEGIN(readability-identifier-naming): RapidJSON names these functions.
class JsonStream::Text {
 public:
  using Ch = char;

  Text(ByteSource& input, std::uint64_t& line, const Limit& record)
      : input_(input), line_(line), record_(record) {
    refill();
  }

  [[nodiscard]] char Peek() const { return block_[at_]; }
  char Take() {
    if (is_at_end()) return '\0';
    const char c = block_[at_];
    if (c == '\n') {
      ++line_;
      line_start_ = Tell() + 1;
    }
    if (++at_ == block_.size()) refill();
    if (c == '[' && items_visitor_ != nullptr) [[unlikely]]
      take_items();
    return c;
  }
  [[nodiscard]] std::size_t Tell() const { return passed_ + at_; }

  // RapidJSON requires these functions, but calls them only when it parses in place.
  static char* PutBegin() { return nullptr; }
  static void Put(char /*c*/) {}
  static std::size_t PutEnd(char* /*begin*/) { return 0; }

  /// Sends the items of the array that is about to open straight to `visit`, so that RapidJSON sees only the
  /// last few. This works because RapidJSON announces an array before it takes the bracket.
  void divert_items(unsigned jobs, std::size_t deepest, const Visit& visit) {
    items_.jobs = jobs;
    items_.deepest = deepest;
    items_visitor_ = &visit;
  }

  /// Restarts the count against `record_mib`, as nothing before this point is still held.
  void end_record() { record_start_ = Tell(); }

  [[nodiscard]] bool is_at_end() const { return block_.empty(); }
  [[nodiscard]] std::string_view next_bytes() const { return std::string_view(block_).substr(at_, 4); }
  [[nodiscard]] std::size_t column() const { return Tell() - line_start_ + 1; }

 private:
  void take_items() {
    const Visit& visit = *std::exchange(items_visitor_, nullptr);
    // A short array is not worth copying the block for.
    constexpr std::size_t short_array = 1024;
    if (block_.size() - at_ > short_array &&
        is_closed_within(std::string_view(block_).substr(at_, short_array)))
      return;
    const std::uint64_t first_line = line_;
    carried_.insert(0, block_, at_);
    const ArrayItems::Progress progress = items_.read(carried_, input_, [&](const ArrayItems::Item& item) {
      line_ = first_line + item.last_line;
      visit(item.value);
    });
    line_ = first_line + progress.lines;
    if (progress.lines > 0) line_start_ = Tell() + progress.last_line_start;
    passed_ += progress.bytes;
    end_record();
    refill();
  }

  /// Guesses whether the array closes within `items`. Brackets in strings are counted too.
  static bool is_closed_within(std::string_view items) {
    int depth = 1;
    return std::ranges::any_of(items, [&](char c) {
      return (depth += c == '[' ? 1 : c == ']' ? -1 : 0) == 0;
    });
  }

  /// Reads the next block. It ends at a comma if possible, so that no escape sequence is split.
  void refill() {
    // Blocks are small, because the rest of one is copied for each long array.
    constexpr std::size_t size = 1 << 13;
    passed_ += std::exchange(at_, 0);
    record_.check_bytes(passed_ - record_start_);
    block_ = std::exchange(carried_, {});
    const std::size_t start = block_.size();
    const std::size_t wanted = start < size ? size : 1;
    block_.resize(start + wanted);
    block_.resize(start + input_.fill(block_.data() + start, wanted));
    if (const std::size_t comma = block_.rfind(','); block_.size() == start + wanted && comma != npos) {
      carried_ = block_.substr(comma + 1);
      block_.resize(comma + 1);
    }
    replace_lone_surrogates(block_);
  }

  ByteSource& input_;
  std::uint64_t& line_;
  const Limit& record_;
  ArrayItems items_{};
  const Visit* items_visitor_ = nullptr;
  std::size_t record_start_ = 0;
  std::string block_;
  std::string carried_;
  std::size_t at_ = 0;
  std::size_t passed_ = 0;
  std::size_t line_start_ = 0;
};

// NOLINTEND(readability-identifier-naming)

class JsonStream::Handler : public JsonEvents<Handler> {
 public:
  Handler(const JsonStream& stream, Text& text)
      : stream_(stream), text_(text), gathered_(stream.limits_.record_mib) {}

  void take_key(std::string_view key) {
    if (is_gathering()) return gathered_.take_key(keep(key));
    path_.resize(levels_.back());
    path_.append(path_.empty() ? "" : ".").append(key);
    find_visitor();
  }

  void add(Kind kind, std::string_view text) {
    if (is_gathering()) return gathered_.add(kind, keep(text));
    if (visitor_ != nullptr) (*visitor_)(JsonValue{kind, {}, text});
    text_.end_record();
  }

  bool open(Kind kind) {
    if (visitor_ != nullptr) {
      gathered_.open(kind);
    } else {
      levels_.push_back(path_.size());
      if (kind == Kind::array) path_ += "[]";
      if (kind == Kind::array) find_visitor();
      const std::size_t deepest = stream_.limits_.json_depth.most;
      if (visitor_ != nullptr && levels_.size() < deepest)
        text_.divert_items(stream_.jobs_, deepest - levels_.size(), *visitor_);
    }
    return levels_.size() + gathered_.depth() <= stream_.limits_.json_depth.most;
  }

  void close() {
    if (is_gathering()) {
      gathered_.close();
      if (is_gathering()) return;
      (*visitor_)(gathered_.value());
      gathered_.clear();
      kept_ = 0;
    } else {
      path_.resize(levels_.back());
      visitor_ = nullptr;
      levels_.pop_back();
      if (const auto closer = stream_.closers_.find(path_); closer != stream_.closers_.end())
        closer->second();
    }
    text_.end_record();
  }

 private:
  [[nodiscard]] bool is_gathering() const { return gathered_.depth() > 0; }

  void find_visitor() {
    const auto found = stream_.visitors_.find(path_);
    visitor_ = found != stream_.visitors_.end() ? &found->second : nullptr;
  }

  std::string_view keep(std::string_view text) {
    if (kept_ == texts_.size()) texts_.emplace_back();
    return texts_[kept_++] = text;
  }

  const JsonStream& stream_;
  Text& text_;
  std::string path_;
  std::vector<std::size_t> levels_;  ///< The length of `path_` at each open array or object.
  const Visit* visitor_ = nullptr;

  JsonBuilder gathered_;  ///< The value that is being built for `visitor_`.
  std::deque<std::string> texts_;
  std::size_t kept_ = 0;
};

void JsonStream::read(ByteSource& input, const std::string& name) {
  Text text(input, line_, limits_.record_mib);
  Handler handler(*this, text);
  rapidjson::ParseResult result = rapidjson::Reader().Parse<json_flags>(text, handler);
  while (allows_several_ && result.Code() == rapidjson::kParseErrorDocumentRootNotSingular &&
         text.Peek() == '{')
    result = rapidjson::Reader().Parse<json_flags>(text, handler);
  if (!result.IsError() && text.is_at_end()) return;
  const std::string place = fmt::format("{}:{}:{}", printable(name), line_ + 1, text.column());
  if (result.Code() == rapidjson::kParseErrorTermination) throw LimitError(limits_.json_depth).at(place);
  if (text.is_at_end())
    throw RunError(place + ": the JSON is cut off, and this format cannot be read in part");
  const std::string_view character = first_characters(text.next_bytes(), 1);
  throw RunError(place + ": this is not valid JSON: " +
                 (is_plain_ascii(character) ? cause_of(result) : "it has " + in_quotes(character)));
}

std::string_view first_json_member(std::string_view text, std::string_view key) {
  const std::string quoted = '"' + std::string(key) + '"';
  for (std::size_t at = text.find(quoted); at != npos; at = text.find(quoted, at + 1)) {
    std::string_view rest = skip_json_space(text.substr(at + quoted.size()));
    if (!consume_prefix(rest, ":")) continue;
    rest = skip_json_space(rest);
    return consume_prefix(rest, "\"") ? take_until(rest, '"')
                                      : rest.substr(0, rest.starts_with('[') || rest.starts_with('{')
                                                           ? 1
                                                           : rest.find_first_of(",]} \t\r\n"));
  }
  return {};
}

std::optional<std::string> first_json_value(std::string_view text, const std::vector<std::string>& paths) {
  struct Found {
    std::string text;
  };
  JsonStream stream{Limits{}};
  for (const std::string& path : paths)
    stream.on_value(path, [](const JsonValue& value) { throw Found{std::string(value.text)}; });
  try {
    MemorySource source(text);
    stream.read(source, "");
  } catch (const Found& found) {
    return found.text;
  } catch (const RunError&) {
    return std::nullopt;
  }
  return std::nullopt;
}

bool starts_json_object(std::string_view text) {
  text = skip_json_space(text);
  return consume_prefix(text, "{") && skip_json_space(text).starts_with('"');
}

}  // namespace stackpipe
