#include "readers/samples/record.hpp"

#include "core/error.hpp"
#include "readers/samples/fields.hpp"
#include "readers/shared/counters.hpp"

namespace stackpipe::samples {
namespace {

using Kind = JsonValue::Kind;

void tally_unknown_keys(const JsonValue& fields, Batch& out) {
  constexpr std::array<std::string_view, 9> keys{"gap",   "wait",   "ts",     "stack", "thread",
                                                 "count", "weight", "period", "labels"};
  for (const JsonValue& field : fields) {
    if (std::ranges::find(keys, field.key) == keys.end())
      out.tally({counter("samples.unknown_key"), in_quotes(field.key)});
  }
}

/// An address may be a hexadecimal string, as most programs lose bits of large JSON numbers.
std::uint64_t address_in(const JsonValue& frame, std::string_view key) {
  const JsonValue* const field = frame.find(key);
  if (field == nullptr) return 0;
  std::string_view text = field->text;
  if (!consume_prefix(text, "0x")) return integer_of<std::uint64_t>(*field);
  if (const auto address = parse_integer<std::uint64_t>(text, 16)) return *address;
  throw BadField(*field, R"(an address such as "0x4005d0")");
}

}  // namespace

void RecordDecoder::parse(const Lines& lines, Batch& out) {
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (is_blank_or_comment(lines[i])) continue;
    const std::string_view text = trim_left(lines[i]);
    if (const JsonValue* const record = parser_.parse(text, i)) {
      decode(*record, text, i, out);
    } else if (lines.may_be_cut(i)) {
      out.cut_off(i, text);
    } else {
      out.skip(i, parser_.complaint(), text);
    }
  }
}

void RecordDecoder::decode(const JsonValue& record, std::string_view text, std::uint64_t line, Batch& out) {
  if (record.kind != Kind::object) return out.skip(line, "a record must be an object", text);
  if (record.find("stackpipe") != nullptr) {
    if (text == schema_.header) return;
    throw RunError(printable(schema_.contents.sources[0].name) +
                   ": a second, different header starts another profile; give each as an input of its own");
  }
  try {
    decode_sample(record, line, out);
  } catch (const BadField& error) {
    out.skip(line, error.what(), text);
  }
}

void RecordDecoder::decode_sample(const JsonValue& fields, std::uint64_t line, Batch& out) {
  const JsonValue* const stack = fields.find("stack");
  if (stack == nullptr) throw BadField("there is no 'stack'");
  frames_.clear();
  for (const JsonValue& frame : expect(*stack, Kind::array, "a list of frames"))
    frames_.push_back(frame_of(frame));

  std::string thread_name;
  const ThreadText thread = thread_of(fields.find("thread"), thread_name);
  const Source& source = schema_.contents.sources[index_of(thread.source)];
  Record record{.line = line, .period = source.event.period, .thread = symbols_.intern(thread)};
  const JsonValue* const time = fields.find("ts");
  if (source.timing == Timing::clock) {
    if (time == nullptr) throw BadField("there is no 'ts', as other records have");
    record.time = time_of(*time, schema_.time_unit);
  } else if (time != nullptr) {
    out.tally({counter("samples.late_time")});
  }
  if (const JsonValue* period = fields.find("period"); period != nullptr && !schema_.has_frequency) {
    record.period = duration_of(*period, schema_.time_unit);
  }
  if (const JsonValue* labels = fields.find("labels")) record.labels = labels_of(*labels);
  read_values(fields, source, out);
  record.is_gap = is_true(fields, "gap");
  record.is_wait = !record.is_gap && is_true(fields, "wait");
  if (record.is_gap) values_.clear();
  tally_unknown_keys(fields, out);
  out.add(record, frames_, values_);
}

FrameId RecordDecoder::frame_of(const JsonValue& frame) {
  if (frame.kind == Kind::string) {
    return known_frames_.get(Fingerprint::of(frame.text),
                             [&] { return symbols_.intern(FrameText{text_of(frame)}); });
  }
  if (frame.kind != Kind::object || frame.find("name") == nullptr)
    throw BadField("a frame must be a name, or an object with one");
  frame_key_.clear();
  for (const JsonValue& field : frame) {
    for (const std::string_view part : {field.key, field.text}) {
      frame_key_
          .append(bytes_of<std::size_t>(std::array{part.size() * 8 + static_cast<std::size_t>(field.kind)}))
          .append(part);
    }
  }
  return known_frames_.get(Fingerprint::of(frame_key_, 1), [&] {
    const JsonValue* const kind = frame.find("kind");
    const bool has_address = frame.find("address") != nullptr;
    const std::string build_id = optional_text(frame, "build_id");
    const Location location{address_in(frame, "address"), address_in(frame, "mapping_start"),
                            address_in(frame, "mapping_limit"), address_in(frame, "file_offset"), build_id};
    return symbols_.intern(
        FrameText{optional_text(frame, "name"), optional_text(frame, "module"), optional_text(frame, "file"),
                  optional_integer<std::uint32_t>(frame, "line"),
                  kind != nullptr ? word_of<CodeKind>(*kind) : CodeKind::native, is_true(frame, "inlined"),
                  is_true(frame, "unfinished"), is_true(frame, "unsymbolized"),
                  optional_integer<std::uint32_t>(frame, "start_line"),
                  has_address ? symbols_.intern(location) : LocationId::none});
  });
}

ThreadText RecordDecoder::thread_of(const JsonValue* thread, std::string& name) const {
  ThreadText text;
  if (thread == nullptr) return text;
  if (thread->kind == Kind::number) {
    text.tid = integer_of<std::int64_t>(*thread);
  } else if (thread->kind == Kind::object) {
    name = optional_text(*thread, "name");
    text.pid = optional_integer(*thread, "pid", text.pid);
    text.tid = optional_integer(*thread, "tid", text.tid);
    if (const JsonValue* input = thread->find("input")) {
      const auto place = integer_of<std::uint32_t>(*input);
      if (place >= schema_.contents.sources.size())
        throw BadField(*input, "a place in the header's inputs, from 0");
      text.source = id_at<SourceId>(place);
    }
  } else {
    name = text_of(expect(*thread, Kind::string, "a name, a tid or an object"));
  }
  text.name = name;
  return text;
}

LabelsId RecordDecoder::labels_of(const JsonValue& labels) {
  Labels pairs;
  for (const JsonValue& label : expect(labels, Kind::object, "an object")) {
    const auto add = [&](const JsonValue& value) {
      if (value.kind == Kind::array || value.kind == Kind::object)
        throw BadField(label, "a text, a number or a list of them");
      if (value.kind != Kind::null) pairs.emplace_back(restore_bytes(label.key), restore_bytes(value.text));
    };
    if (label.kind != Kind::array) add(label);
    for (const JsonValue& value : label) add(value);
  }
  return symbols_.intern(std::move(pairs));
}

void RecordDecoder::read_values(const JsonValue& fields, const Source& source, Batch& out) {
  const std::vector<Metric>& metrics = schema_.contents.metrics;
  values_.assign(metrics.size(), Value{});
  const JsonValue* const count = fields.find("count");
  values_[0] = count != nullptr ? out.to_value(amount_of(*count)) : Value::whole(1);

  const auto set = [&](std::size_t metric, const JsonValue& amount) {
    if (metric >= metrics.size())
      throw BadField("a weight is of a metric that neither a header nor the first records have");
    values_[metric] = out.to_value(amount_of(amount));
  };
  const JsonValue* const weight = fields.find("weight");
  if (weight == nullptr) {
    // A record without a weight weighs its count. Otherwise it would vanish from every output.
    if (metrics.size() == 2 && metrics[1] == Metric{"weight", ""}) values_[1] = values_[0];
  } else if (weight->kind == Kind::object) {
    for (const JsonValue& part : *weight) {
      const std::string name = restore_bytes(part.key);
      const auto named =
          std::find_if(metrics.begin() + 1, metrics.end(), [&](const Metric& m) { return m.name == name; });
      set(static_cast<std::size_t>(named - metrics.begin()), part);
    }
  } else if (weight->kind == Kind::array) {
    std::size_t metric = 0;
    for (const JsonValue& part : *weight) set(++metric, part);
  } else {
    set(source.event.metrics.empty() ? std::max<std::size_t>(schema_.contents.default_metric, 1)
                                     : source.event.metrics[0],
        *weight);
  }
}

}  // namespace stackpipe::samples
