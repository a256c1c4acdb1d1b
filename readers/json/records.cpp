#include "readers/json/records.hpp"

#include "core/text/strings.hpp"
#include "readers/json/array_items.hpp"
#include "readers/json/array_splitter.hpp"
#include "readers/shared/counters.hpp"

namespace stackpipe {

namespace {

/// Follows the braces of the object around the array, to tell whether it is closed.
class OuterObject {
 public:
  void feed(std::string_view text) {
    for (const char c : text) {
      if (in_string_) {
        in_string_ = c != '\n' && (is_escaped_ || c != '"');
        is_escaped_ = !is_escaped_ && c == '\\';
      } else {
        in_string_ = c == '"';
        if (c == '{') ++depth_;
        if (c == '}' && --depth_ == 0) is_closed_ = true;
      }
    }
  }
  [[nodiscard]] bool is_closed() const { return is_closed_; }

 private:
  std::int64_t depth_ = 0;
  bool in_string_ = false;
  bool is_escaped_ = false;
  bool is_closed_ = false;
};

/// Feeds `splitter` until it is between two items, and returns the number of bytes fed.
std::size_t feed_until_between_items(ArraySplitter& splitter, std::string_view text,
                                     const std::function<void(std::string_view)>& pass_over) {
  std::string_view rest = text;
  while (!rest.empty() && (!splitter.is_between_items() || rest.starts_with(','))) {
    const std::string_view step = rest.substr(0, std::min(rest.size() - 1, rest.find_first_of("[,")) + 1);
    pass_over(splitter.feed(step));
    rest.remove_prefix(step.size());
  }
  return text.size() - rest.size();
}

}  // namespace

bool read_json_records(ByteSource& input, const JsonRecords& records, const Limits& limits, Batch& out,
                       const std::function<void(const JsonValue&, std::string_view, std::uint64_t)>& take) {
  // An item with a bracket or a quote too few runs on over those after it, and they are lost with it.
  const auto skip_swallowed = [&](std::string_view item, std::uint64_t line) {
    for (std::size_t at = item.find(records.mark);
         at != npos && (at = item.find(records.mark, at + 1)) != npos;) {
      out.count_lines(1);
      out.skip(line, "a record is lost to the unclosed bracket or quote of the one that starts here", "");
    }
  };
  // A key may lie across two blocks, and any white space may stand before its colon.
  std::string seam;
  OuterObject outer;
  const auto pass_over = [&](std::string_view text) {
    outer.feed(text);
    const std::size_t old = seam.size();
    seam += text;
    std::erase_if(seam, [](char c) { return is_blank(c) || c == '\n'; });
    for (const auto& [key, tally] : records.lost_keys) {
      for (std::size_t at = seam.find(key, old - std::min(old, key.size() - 1)); at != npos;
           at = seam.find(key, at + 1))
        out.tally(tally);
    }
    seam.erase(0, seam.size() - std::min<std::size_t>(seam.size(), 32));
  };

  std::string block(records.offset, '\0');
  input.fill(block.data(), block.size());
  pass_over(block);
  const auto first_line = static_cast<std::uint64_t>(std::count(block.begin(), block.end(), '\n'));
  JsonParser parser(limits);
  ArraySplitter splitter(
      [&](std::string_view item, std::uint64_t line) {
        out.count_lines(1);
        line += first_line;
        if (const JsonValue* const value = parser.parse(item, line)) return take(*value, item, line);
        if (records.on_invalid) records.on_invalid(item, parser.complaint(), line);
        out.skip(line, parser.complaint(), item);
        skip_swallowed(item, line);
      },
      records.offset > 0     ? ArraySplitter::Stop::at_close
      : records.joins_arrays ? ArraySplitter::Stop::never
                             : ArraySplitter::Stop::at_second_array);
  ArrayItems items{records.jobs.value_or(1), limits.json_depth.most};
  const auto take_many = [&] {
    const std::uint64_t line = first_line + splitter.line();
    const auto progress = items.read(block, input, [&](const ArrayItems::Item& item) {
      out.count_lines(1);
      take(item.value, item.text, line + item.first_line);
    });
    splitter.pass_lines(progress.lines);
  };
  for (std::size_t size = 0; block.resize(1 << 16), (size = input.fill(block.data(), block.size())) > 0;) {
    block.resize(size);
    if (records.jobs) {
      block.erase(0, feed_until_between_items(splitter, block, pass_over));
      if (!block.empty()) take_many();
    }
    pass_over(splitter.feed(block));
    if (splitter.unfinished_item().size() > limits.record_mib.bytes())
      throw LimitAtLine(limits.record_mib, first_line + splitter.item_line());
  }
  splitter.feed("\n");
  if (!splitter.unfinished_item().empty()) {
    std::string_view item = splitter.unfinished_item();
    consume_suffix(item, "\n");
    out.cut_off(first_line + splitter.item_line(), item);
    skip_swallowed(item, first_line + splitter.item_line());
  } else if (records.offset > 0 && !(splitter.is_closed() && outer.is_closed())) {
    out.tally({counter("json.open_object")});
  } else if (!splitter.is_closed() && !(records.may_stay_open && records.may_stay_open())) {
    out.tally({counter("json.open_array")});
  }
  return splitter.is_closed();
}

}  // namespace stackpipe
