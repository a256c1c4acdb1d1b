#include "readers/json/parser.hpp"
#include "readers/pprof/debug_scale.hpp"
#include "readers/pprof/forms.hpp"
#include "readers/pprof/report_text.hpp"
#include "readers/shared/record_reader.hpp"

namespace stackpipe::pprof {
namespace {

bool opens_record(std::string_view line) {
  line = trim_left(line);
  return !line.empty() && is_digit(line.front()) && contains(line, "@");
}

/// gperftools ends a profile with the process's memory map.
bool is_memory_map(std::string_view line) {
  if (line == "MAPPED_LIBRARIES:" || line.starts_with("--- Memory map") || line.starts_with("build="))
    return true;
  std::string_view range = take_word(line);
  consume_suffix(range, ":");
  return is_hex(take_until(range, '-')) && is_hex(range);
}

struct DebugProfile {
  DebugScale scale;
  Symbols& symbols;
  ThreadId thread;
  bool counts_records;
  bool names_frames;
  FramesByAddress frames_by_address;
};

/// A record is `numbers @ addresses`, then comments that give its labels and name its frames.
class DebugParser final : public RecordParser {
 public:
  explicit DebugParser(const DebugProfile& profile) : profile_(profile) {}

  void parse(const Lines& lines, Batch& out) override {
    bool is_closed = true;
    for (std::size_t i = 0; i < lines.size(); ++i) {
      std::string_view line = trim_left(lines[i]);
      // A heap profile ends in comments of its own, after a blank line.
      is_closed = line.empty() || (is_closed && line.starts_with("# ")) ||
                  (!profile_.names_frames && is_memory_map(line));
      if (opens_record(line)) {
        end_record(out);
        begin_record(lines, i, out);
      } else if (consume_prefix(line, "#")) {
        if (!start_ || take_comment(trim_left(line)) || !lines.may_be_cut(i)) continue;
        drop_cut_record(lines, out);
      } else if (!line.empty() && !DebugScale::is_title(line) && !DebugScale::is_setting(line) &&
                 !is_memory_map(line)) {
        end_record(out);
        out.skip(lines, i, "not a record");
      }
    }
    if (lines.ending() == Lines::Ending::cut && !is_closed) drop_cut_record(lines, out);
    // Go closes each record with a blank line, and gperftools the last with the memory map.
    if (start_ && lines.ending() != Lines::Ending::more_follows && !is_closed) out.warn_of_open_record();
    end_record(out);
  }

 private:
  void begin_record(const Lines& lines, std::size_t index, Batch& out) {
    addresses_ = lines[index];
    values_.assign(profile_.counts_records ? 1 : 0, Value::whole(1));
    if (lines.may_be_cut(index) && profile_.names_frames) return out.cut_off(index, lines[index]);
    const std::string_view numbers = take_until(addresses_, '@');
    if (!profile_.scale.read(numbers, values_, labels_)) {
      return out.skip(lines, index, "the numbers do not fit this kind of profile");
    }
    out.count_toward_total(profile_.scale.part_of_total(numbers));
    start_ = index;
  }

  /// Returns false for a comment that starts like a frame or like labels, and is incomplete.
  bool take_comment(std::string_view text) {
    if (consume_prefix(text, "labels:")) {
      const JsonValue* const labels = json_.parse(text);
      if (labels == nullptr) {
        // Go quotes labels in its own way, which is JSON but for a few escapes.
        labels_.emplace_back("labels", trim(text));
        return false;
      }
      for (const JsonValue& label : *labels) labels_.emplace_back(label.key, label.text);
    } else if (text.starts_with("0x")) {
      frames_.push_back(known_.get(Fingerprint::of(text), [&] { return intern_frame(text); }));
      return is_digits(text.substr(text.rfind(':') + 1));
    }
    return !text.empty() && text != "0";
  }

  /// `0xaddress name+0xoffset file:line`, or the address alone.
  [[nodiscard]] FrameId intern_frame(std::string_view text) const {
    FrameText frame{.name = take_word(text)};
    if (const std::size_t offset = text.rfind("+0x"); offset != npos) {
      frame.name = trim(text.substr(0, offset));
      text.remove_prefix(offset);
      take_word(text);
      const std::size_t colon = text.rfind(':');
      frame.file = trim(text.substr(0, colon));
      frame.line = parse_integer<std::uint32_t>(text.substr(colon + 1)).value_or(0);
    }
    return profile_.symbols.intern(frame);
  }

  void add_address(std::string_view word) {
    const auto address =
        word.starts_with("0x") ? parse_integer<std::uint64_t>(word.substr(2), 16) : std::nullopt;
    const auto named = address ? profile_.frames_by_address.find(*address) : profile_.frames_by_address.end();
    if (named == profile_.frames_by_address.end()) return frames_.push_back(intern_frame(word));
    frames_.insert(frames_.end(), named->second.rbegin(), named->second.rend());
  }

  void drop_cut_record(const Lines& lines, Batch& out) {
    if (start_) out.cut_off(*start_, lines[*start_]);
    start_.reset();
  }

  void end_record(Batch& out) {
    if (start_) {
      if (frames_.empty()) {
        while (!trim(addresses_).empty()) add_address(take_word(addresses_));
      }
      std::reverse(frames_.begin(), frames_.end());
      out.add({.line = *start_, .thread = profile_.thread, .labels = profile_.symbols.intern(labels_)},
              frames_, {values_.data(), values_.size()});
    }
    start_.reset();
    frames_.clear();
    labels_.clear();
  }

  const DebugProfile& profile_;
  FingerprintCache<FrameId> known_;
  JsonParser json_;
  std::optional<std::size_t> start_;
  std::string_view addresses_;
  Values values_;
  Labels labels_;
  std::vector<FrameId> frames_;
};

}  // namespace

bool marks_debug(std::string_view line) { return DebugScale::is_title(line); }

bool fits_debug(std::string_view line) {
  return opens_record(line) || line.starts_with("#\t0x") || DebugScale::is_setting(line) ||
         is_memory_map(line);
}

OpenedInput open_debug(const OpenRequest& request) {
  const DebugScale scale(request.head.lines());

  Contents contents = merged_contents(request, "pprof debug=1", scale.metrics());
  contents.stated_total = scale.stated_total();
  contents.sources[0].event.period_type = scale.period_type();
  const ThreadId thread = request.symbols.intern(ThreadText{});
  const bool counts_records = contents.sources[0].event.counting == Counting::records;
  const bool names_frames = contains(request.head.text(), "#\t0x");
  return {contents,
          std::make_unique<DialectReader<DebugParser, DebugProfile>>(
              DebugProfile{scale, request.symbols, thread, counts_records, names_frames,
                           names_frames ? FramesByAddress{} : name_by_mapped_libraries(request)},
              [](std::string_view line, std::string_view /*previous*/) { return opens_record(line); })};
}

}  // namespace stackpipe::pprof
