#include "readers/builtin.hpp"
#include "readers/json/array_splitter.hpp"
#include "readers/json/records.hpp"
#include "readers/json/stream.hpp"
#include "readers/samples/record.hpp"
#include "readers/shared/clock_time.hpp"
#include "readers/shared/evidence.hpp"

namespace stackpipe::samples {
namespace {

/// Whether the first line that starts as JSON opens an array of objects.
bool is_array(std::string_view text) {
  while (!text.empty()) {
    text = skip_json_space(text);
    if (text.starts_with('{')) return false;
    if (consume_prefix(text, "[")) {
      const std::size_t next = text.find_first_not_of(" \t\r\n");
      if (next == npos || text[next] == '{' || text[next] == ']') return true;
    }
    take_until(text, '\n');
  }
  return false;
}

std::vector<std::string> first_records(const Head& head, std::size_t most_bytes = npos) {
  std::vector<std::string> records;
  if (is_array(head.text())) {
    ArraySplitter([&](std::string_view item, std::uint64_t) {
      records.emplace_back(item);
    }).feed(head.text().substr(0, most_bytes));
    return records;
  }
  std::size_t bytes = 0;
  for (std::size_t i = 0; i < head.lines().size() && bytes < most_bytes; ++i) {
    const std::string_view line = trim_left(head.lines()[i]);
    if (line.starts_with('{')) bytes += records.emplace_back(line).size();
  }
  return records;
}

Likeness sniff(const Head& head) {
  JsonParser parser;
  Evidence evidence;
  bool has_typical_record = false;
  for (const std::string& text : first_records(head, 1 << 18)) {
    const JsonValue* const record = parser.parse(text);
    if (record == nullptr || record->kind != JsonValue::Kind::object) continue;
    // Chrome's trace events can have a stack too, beside their phase.
    if (record->find("ph") != nullptr) return Likeness::none;
    const bool is_header = parse_decimal(text_in(record, "stackpipe")).has_value();
    const JsonValue* const stack = record->find("stack");
    evidence.add(is_header || (stack != nullptr && stack->kind == JsonValue::Kind::array));
    if (stack != nullptr && stack->extent + 1 == record->extent) has_typical_record = true;
    for (const std::string_view key : {"stackpipe", "ts", "thread", "count", "weight", "labels"}) {
      if (record->find(key) != nullptr) has_typical_record = true;
    }
  }
  if (evidence.fitting == 0 && evidence.others == 0) {
    // The first record may be longer than the head.
    const bool has_stack =
        contains(head.text(), R"("stack")") && first_json_value(head.text(), {"stack[]", "[].stack[]"});
    return !has_stack ? Likeness::none : head.is_whole_input() ? Likeness::ambiguous : Likeness::likely;
  }
  const auto is_json = [](std::string_view line) { return trim_left(line).starts_with('{'); };
  // A profiler's own messages may be mixed with the records, so other lines count only half.
  if (!is_array(head.text())) evidence.others += weigh_lines(head, is_json).others / 2;
  // One object with a list called "stack" is as likely to be settings.
  if (evidence.fitting == 1 && !has_typical_record) return Likeness::ambiguous;
  return evidence.fitting > 0 && evidence.fitting == evidence.others ? Likeness::possible
                                                                     : evidence.likeness();
}

class LinesReader final : public RecordReader {
 public:
  LinesReader(Schema schema, Symbols& symbols) : schema_(std::move(schema)), symbols_(symbols) {}

  [[nodiscard]] std::unique_ptr<RecordParser> make_parser() const override {
    return std::make_unique<RecordDecoder>(schema_, symbols_);
  }

 private:
  Schema schema_;
  Symbols& symbols_;
};

class ArrayReader final : public StreamReader {
 public:
  ArrayReader(Schema schema, Symbols& symbols) : schema_(std::move(schema)), decoder_(schema_, symbols) {}

  void read(ByteSource& input, Batch& out) override {
    read_json_records(input, {.mark = R"("stack")"}, schema_.limits, out,
                      [&](const JsonValue& record, std::string_view text, std::uint64_t line) {
                        decoder_.decode(record, text, line, out);
                      });
  }

 private:
  Schema schema_;
  RecordDecoder decoder_;
};

OpenedInput open(const OpenRequest& request) {
  std::vector<std::string> records = first_records(request.head);
  while (records.size() < 2 && request.head.grow()) records = first_records(request.head);
  const Schema schema = settle_schema(request, records);
  if (is_array(request.head.text()))
    return {schema.contents, std::make_unique<ArrayReader>(schema, request.symbols)};
  return {schema.contents, std::make_unique<LinesReader>(schema, request.symbols)};
}

}  // namespace
}  // namespace stackpipe::samples

stackpipe::ReaderType stackpipe::samples_reader() {
  return {
      .about = {.name = "samples",
                .summary = R"(JSON Lines, or one JSON array, of {"ts": 7.5, "stack": ["main"]})",
                .example = "samples: {path: app.jsonl, time_unit: ms}",
                .options = {time_unit_option("s"),
                            frequency_option(),
                            max_gap_option(),
                            {.name = "ignore_other_keys",
                             .type = OptionType::flag,
                             .default_value = "false",
                             .help =
                                 "Count each record once, although it has numbers under a key of its own."}}},
      .sniff = samples::sniff,
      .open = samples::open,
      .sample = R"({"ts": 7.5, "stack": ["main"]}
{"ts": 9.2, "stack": ["main", "parse"], "labels": {"route": "/cart"}}
)",
      .is_own_output = [](const Head& head) {
        // Other programs may write a header too, but they have no reason to list inputs in it.
        const bool is_ours =
            head.text().starts_with(R"({"stackpipe":)") && contains(line_at(head.text(), 0), R"("inputs":[)");
        return is_ours ? Likeness::certain : Likeness::none;
      }};
}
