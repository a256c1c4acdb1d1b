#include "readers/firefox/document.hpp"

#include <fmt/core.h>

#include <optional>
#include <utility>

#include "core/error.hpp"
#include "core/model/measure.hpp"
#include "core/text/escape.hpp"
#include "core/text/units.hpp"

namespace stackpipe::firefox {
namespace {

void on_text(JsonStream& json, const std::string& path, std::string& text) {
  json.on_value(path, [&text](const JsonValue& value) {
    if (value.kind != JsonValue::Kind::null) text = value.text;
  });
}

OwnDescription own_description_from(const JsonValue& own) {
  const std::string_view counting = text_in(&own, "counting");
  const std::string_view timing = text_in(&own, "timing");
  const std::string_view period = text_in(&own, "period");
  return {.metric = {std::string(text_in(&own, "metric")), std::string(text_in(&own, "unit")),
                     measure_named(text_in(&own, "measure"))},
          .source = {.name = "",
                     .timing = timing == "clock"      ? Timing::clock
                               : timing == "sequence" ? Timing::sequence
                                                      : Timing::none,
                     .event = {.counting = counting == "samples" && period != "weight" ? Counting::samples
                                           : counting == "records"                     ? Counting::records
                                                                                       : Counting::unknown,
                               .period_origin = period == "unknown"     ? PeriodOrigin::unknown
                                                : period == "estimated" ? PeriodOrigin::estimated
                                                                        : PeriodOrigin::stated},
                     .has_estimated_stacks = text_in(&own, "estimated") == "true",
                     .is_incomplete = text_in(&own, "incomplete") == "true"},
          .lasts_its_weight = period == "weight"};
}

class DocumentParser {
 public:
  DocumentParser(std::string name, const Limits& limits)
      : name_(std::move(name)), json_(limits), held_(limits) {}

  Document parse(std::string_view text) {
    on_meta();
    on_tables("shared.", document_.shared);
    on_thread();
    json_.on_close("counters[]", [this] { ++document_.counters; });
    json_.on_value("libs[]", [this](const JsonValue& library) {
      held_.add(sizeof(Library));
      document_.libraries.push_back(library_from(library));
    });
    MemorySource source(text);
    json_.read(source, name_);
    return std::move(document_);
  }

 private:
  void on_meta() {
    on_number("meta.preprocessedProfileVersion", document_.version);
    on_number("meta.interval", document_.interval, millisecond);
    read_description(json_, document_, held_);
    json_.on_value("meta.stackpipe",
                   [this](const JsonValue& own) { document_.own = own_description_from(own); });
  }

  void on_thread() {
    on_tables("threads[].", thread_.tables);
    read_identity(json_, "threads[]", thread_);
    on_text(json_, "threads[].samples.weightType", thread_.weight_type);
    on_number("threads[].samples.length", thread_.length);
    on_column("threads[].samples.stack", thread_.stack);
    on_column("threads[].samples.time", thread_.time, millisecond);
    on_column("threads[].samples.timeDeltas", thread_.time_delta, millisecond);
    on_column("threads[].samples.threadCPUDelta", thread_.cpu_delta, 1000);
    on_amounts("threads[].samples.weight", thread_.weight);
    on_amounts("threads[].samples.stackpipeCount", thread_.count);
    on_count("threads[].markers.name[]", document_.markers);
    on_count("threads[].jsAllocations.stack[]", document_.allocations);
    on_count("threads[].nativeAllocations.stack[]", document_.allocations);
    json_.on_close("threads[]", [this] {
      held_.add(sizeof(Thread));
      thread_.place = fmt::format("threads[{}].", document_.threads.size());
      document_.threads.push_back(std::exchange(thread_, {}));
    });
  }

  void on_tables(const std::string& top, Tables& tables) {
    for (const auto& [path, column] : column_paths) on_column(top + std::string(path), tables.*column);
    json_.on_value(top + "stringArray[]", [this, &tables](const JsonValue& text) {
      held_.add(sizeof(std::string));
      tables.strings.emplace_back(text.text);
    });
  }

  void on_amounts(const std::string& path, std::vector<Decimal>& amounts) {
    json_.on_value(path + "[]", [this, path, &amounts](const JsonValue& value) {
      const std::optional<Decimal> amount = parse_decimal(value.text);
      if (!amount) refuse(path, value);
      held_.add(sizeof(Decimal));
      amounts.push_back(*amount);
    });
  }

  void on_count(const std::string& path, std::uint64_t& count) {
    json_.on_value(path, [&count](const JsonValue& /*item*/) { ++count; });
  }

  void on_number(const std::string& path, std::int64_t& number, std::int64_t scale = 1) {
    json_.on_value(path, [this, path, &number, scale](const JsonValue& value) {
      number = number_in(value, scale, path);
    });
  }

  void on_column(const std::string& path, Column& column, std::int64_t scale = 1) {
    json_.on_value(path + "[]", [this, path, &column, scale](const JsonValue& value) {
      held_.add(sizeof(std::int64_t));
      column.push_back(number_in(value, scale, path));
    });
  }

  /// With a `scale` of 1 the number must be whole. In `isJS`, true and false are read as 1 and 0.
  [[nodiscard]] std::int64_t number_in(const JsonValue& value, std::int64_t scale,
                                       const std::string& path) const {
    if (value.kind == JsonValue::Kind::null) return null;
    if (value.kind == JsonValue::Kind::boolean && path.ends_with("isJS")) return value.text == "true" ? 1 : 0;
    std::optional<std::int64_t> number;
    if (scale == 1) {
      number = parse_whole<std::int64_t>(value.text);
    } else if (const std::optional<Decimal> decimal = parse_decimal(value.text)) {
      number = scale_to_whole(*decimal, scale);
    }
    if (!number) refuse(path, value);
    return *number;
  }

  [[noreturn]] void refuse(std::string path, const JsonValue& value) const {
    if (path.starts_with("threads[]")) path.insert(path.find(']'), std::to_string(document_.threads.size()));
    throw RunError(fmt::format("{}:{}: {} has {}, which is not a number that it can have", printable(name_),
                               json_.line() + 1, path, in_quotes(value.text)));
  }

  std::string name_;
  JsonStream json_;
  HeldBytes held_;
  Document document_;
  Thread thread_;  ///< The thread that is being read.
};

}  // namespace

Library library_from(const JsonValue& library) {
  const std::string_view path = text_in(&library, "path");
  return {std::string(path.empty() ? text_in(&library, "name") : path),
          std::string(text_in(&library, "debugPath")), std::string(text_in(&library, "codeId")),
          std::string(text_in(&library, "breakpadId"))};
}

void read_description(JsonStream& json, Document& document, HeldBytes& held) {
  on_text(json, "meta.oscpu", document.system);
  on_text(json, "meta.sampleUnits.time", document.time_unit);
  on_text(json, "meta.sampleUnits.threadCPUDelta", document.cpu_unit);
  json.on_value("meta.categories[]", [&document, &held](const JsonValue& category) {
    held.add(sizeof(std::string));
    document.categories.emplace_back(text_in(&category, "name"));
  });
}

void read_identity(JsonStream& json, const std::string& path, Thread& thread) {
  on_text(json, path + ".name", thread.name);
  on_text(json, path + ".processName", thread.process_name);
  on_text(json, path + ".pid", thread.pid);
  on_text(json, path + ".tid", thread.tid);
}

Document parse_document(std::string_view text, const std::string& name, const Limits& limits) {
  return DocumentParser(name, limits).parse(text);
}

}  // namespace stackpipe::firefox
