#include "readers/firefox/document.hpp"

#include <fmt/core.h>

#include <optional>
#include <utility>

#include "core/error.hpp"
#include "core/text/escape.hpp"
#include "core/text/units.hpp"
#include "readers/json/held_bytes.hpp"
#include "readers/json/stream.hpp"

namespace stackpipe::firefox {
namespace {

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
      const std::string_view path = text_in(&library, "path");
      document_.libraries.push_back({std::string(path.empty() ? text_in(&library, "name") : path),
                                     std::string(text_in(&library, "debugPath")),
                                     std::string(text_in(&library, "codeId")),
                                     std::string(text_in(&library, "breakpadId"))});
    });
    MemorySource source(text);
    json_.read(source, name_);
    return std::move(document_);
  }

 private:
  void on_meta() {
    on_number("meta.preprocessedProfileVersion", document_.version);
    on_number("meta.interval", document_.interval, millisecond);
    on_text("meta.oscpu", document_.system);
    on_text("meta.sampleUnits.time", document_.time_unit);
    on_text("meta.sampleUnits.threadCPUDelta", document_.cpu_unit);
    json_.on_value("meta.categories[]", [this](const JsonValue& category) {
      held_.add(sizeof(std::string));
      document_.categories.emplace_back(text_in(&category, "name"));
    });
  }

  void on_thread() {
    on_tables("threads[].", thread_.tables);
    on_text("threads[].name", thread_.name);
    on_text("threads[].processName", thread_.process_name);
    on_text("threads[].pid", thread_.pid);
    on_text("threads[].tid", thread_.tid);
    on_text("threads[].samples.weightType", thread_.weight_type);
    on_number("threads[].samples.length", thread_.length);
    on_column("threads[].samples.stack", thread_.stack);
    on_column("threads[].samples.time", thread_.time, millisecond);
    on_column("threads[].samples.timeDeltas", thread_.time_delta, millisecond);
    on_column("threads[].samples.threadCPUDelta", thread_.cpu_delta, 1000);
    json_.on_value("threads[].samples.weight[]", [this](const JsonValue& value) {
      const std::optional<Decimal> weight = parse_decimal(value.text);
      if (!weight) refuse("threads[].samples.weight", value);
      held_.add(sizeof(Decimal));
      thread_.weight.push_back(*weight);
    });
    on_count("threads[].markers.name[]", document_.markers);
    on_count("threads[].jsAllocations.stack[]", document_.allocations);
    on_count("threads[].nativeAllocations.stack[]", document_.allocations);
    json_.on_close("threads[]", [this] {
      held_.add(sizeof(Thread));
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

  void on_text(const std::string& path, std::string& text) {
    json_.on_value(path, [&text](const JsonValue& value) {
      if (value.kind != JsonValue::Kind::null) text = value.text;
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

Document parse_document(std::string_view text, const std::string& name, const Limits& limits) {
  return DocumentParser(name, limits).parse(text);
}

}  // namespace stackpipe::firefox
