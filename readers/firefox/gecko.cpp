#include "readers/firefox/gecko.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>
#include <utility>

#include "core/error.hpp"
#include "core/text/escape.hpp"
#include "core/text/strings.hpp"
#include "core/text/units.hpp"
#include "readers/json/held_bytes.hpp"
#include "readers/json/stream.hpp"

namespace stackpipe::firefox {
namespace {

/// Before `first_raw_version`, categories were bit masks.
constexpr std::int64_t first_raw_version = 11;
constexpr std::int64_t last_raw_version = 37;
/// The processed version whose layout the result has.
constexpr std::int64_t converted_version = 55;

/// A frame's `location`, taken apart.
struct Place {
  std::string name;
  std::string_view library{}, file{};
  std::int64_t line = null;
};

/// Removes `mark` and a number from the end of `text`, if it ends so.
std::optional<std::uint32_t> take_last_number(std::string_view& text, char mark) {
  const std::size_t at = text.rfind(mark);
  const auto number = at != npos ? parse_integer<std::uint32_t>(text.substr(at + 1)) : std::nullopt;
  if (number) text = text.substr(0, at);
  return number;
}

/// A location is `name (in library)`, `name (url:line:column)`, a script's `url:line:column`, or a label. An
/// index into the table of sources may follow a script, as in `[3]`.
Place place_from(std::string_view location) {
  if (const std::size_t at = location.rfind(" (in "); at != npos && contains(location.substr(at), ")")) {
    std::string_view rest = location.substr(at + 5);
    return {.name = std::string(location.substr(0, at)), .library = take_until(rest, ')')};
  }
  std::string_view text = location;
  if (!consume_suffix(text, "]") || !take_last_number(text, '[')) text = location;
  const std::string_view unindexed = text;
  const bool has_name = consume_suffix(text, ")");
  const std::optional<std::uint32_t> last = take_last_number(text, ':');
  const std::size_t name_end = text.rfind(" (");
  if (!last || (has_name && name_end == npos)) {
    const bool is_script = unindexed != location && contains(unindexed, ":") && !contains(unindexed, " ");
    return is_script ? Place{.name = std::string(unindexed), .file = unindexed}
                     : Place{std::string(location)};
  }
  const std::uint32_t line = take_last_number(text, ':').value_or(*last);
  std::string_view file = has_name ? text.substr(name_end + 2) : text;
  // The scripts that loaded this one come first.
  if (const std::size_t arrow = file.rfind(" -> "); arrow != npos) file.remove_prefix(arrow + 4);
  return {.name = has_name ? std::string(text.substr(0, name_end)) : fmt::format("(root scope) {}", file),
          .file = file,
          .line = line};
}

/// Gecko gives callers as return addresses, which may belong to the next line or function. So each frame and
/// each stack gets a twin that serves as a caller, and whose address is inside the call instruction.
void point_into_calls(Thread& thread) {
  const auto twin = [](Column& column, const auto& pair_for) {
    for (const std::int64_t item : std::exchange(column, {})) {
      for (const std::int64_t half : item < 0 ? std::array{item, item} : pair_for(item))
        column.push_back(half);
    }
  };
  Tables& tables = thread.tables;
  for (Column* column : {&tables.frame_function, &tables.frame_line, &tables.frame_category})
    twin(*column, [](std::int64_t item) { return std::array{item, item}; });
  twin(tables.frame_address, [](std::int64_t address) { return std::array{address, address - 1}; });
  twin(tables.stack_frame, [](std::int64_t frame) { return std::array{2 * frame, 2 * frame + 1}; });
  twin(tables.stack_prefix, [](std::int64_t stack) { return std::array{2 * stack + 1, 2 * stack + 1}; });
  for (std::int64_t& stack : thread.stack) stack *= stack < 0 ? 1 : 2;
}

/// A sub-process may list its own program without a path, while its parent lists the same build.
void fill_in_paths(std::vector<Library>& libraries) {
  std::map<std::string, std::string> paths;
  for (const Library& library : libraries) {
    if (!library.code_id.empty() && !library.path.empty()) paths.emplace(library.code_id, library.path);
  }
  for (Library& library : libraries) {
    if (library.path.empty()) library.path = paths[library.code_id];
  }
}

class GeckoParser {
 public:
  GeckoParser(std::string name, const Limits& limits)
      : name_(std::move(name)), json_(limits), held_(limits) {}

  Document parse(std::string_view text) {
    on_meta();
    std::string top;
    for (std::size_t depth = 0; depth < processes_.size(); ++depth, top += "processes[].") {
      on_process(top, processes_.at(depth));
      on_thread(top + "threads[]", depth);
      json_.on_close(top + "processes[]", [this, depth] {
        if (depth + 1 == processes_.size()) fail("its processes are nested too deeply");
        finish_process(processes_.at(depth + 1));
        ++processes_.at(depth).children;
      });
    }
    MemorySource source(text);
    json_.read(source, name_);
    if (!version_) fail("it has no meta.version");
    const Time origin = processes_[0].start;
    finish_process(processes_[0]);
    fill_in_paths(document_.libraries);
    validate(document_, name_);
    for (std::size_t i = 0; i < document_.threads.size(); ++i) {
      Thread& thread = document_.threads[i];
      // Each process counts time from its own start.
      for (Time& time : thread.time) {
        if (__builtin_add_overflow(time, Int128{starts_[i]} - origin, &time))
          fail(thread.place + "samples has a time that is out of range");
      }
      point_into_calls(thread);
    }
    return std::move(document_);
  }

 private:
  /// Stands for a cell that is neither null nor a number in range. That is an error only in a column we use.
  static constexpr std::int64_t unusable = null + 1;

  /// The schema may follow the rows, so all cells are kept. They are in millionths, which suits milliseconds.
  struct Rows {
    std::map<std::string, std::size_t, std::less<>> schema;
    Column cells;
    std::vector<std::size_t> ends;
  };

  struct Mapping {
    std::uint64_t start, base;
    std::int64_t library;
  };

  struct Process {
    Time start = 0;
    std::size_t children = 0;
    std::map<std::uint64_t, Mapping> mappings;  ///< By their ends.
    std::vector<Thread> threads;
  };

  static std::int64_t cell_from(const JsonValue& value) {
    if (value.kind == JsonValue::Kind::null) return null;
    const std::optional<Decimal> number = parse_decimal(value.text);
    return number ? scale_to_whole(*number, millisecond).value_or(unusable) : unusable;
  }

  void on_meta() {
    document_.version = converted_version;
    read_description(json_, document_, held_);
    json_.on_value("meta.interval",
                   [this](const JsonValue& value) { document_.interval = cell_from(value); });
    json_.on_value("meta.version", [this](const JsonValue& value) {
      version_ = parse_whole<std::int64_t>(value.text);
      if (version_ < first_raw_version || version_ > last_raw_version)
        fail(fmt::format(
            "it is in version {} of Gecko's raw format, and versions {} to {} are read; load it in "
            "the Firefox Profiler, and download it from there",
            printable(value.text), first_raw_version, last_raw_version));
    });
  }

  void on_process(const std::string& top, Process& process) {
    json_.on_value(top + "meta.startTime", [&process](const JsonValue& value) {
      process.start = std::max<Time>(cell_from(value), 0);
    });
    json_.on_close(top + "counters[]", [this] { ++document_.counters; });
    json_.on_value(top + "libs[]", [this, &process](const JsonValue& library) {
      const auto number = [&](std::string_view key) {
        return parse_whole<std::uint64_t>(text_in(&library, key)).value_or(0);
      };
      held_.add(sizeof(Mapping));
      process.mappings[number("end")] = {number("start"), number("start") - number("offset"),
                                         index_for(library_from(library))};
    });
  }

  void on_thread(const std::string& path, std::size_t depth) {
    read_identity(json_, path, thread_);
    on_rows(path + ".samples", samples_);
    on_rows(path + ".stackTable", stacks_);
    on_rows(path + ".frameTable", frames_);
    json_.on_value(path + ".stringTable[]", [this](const JsonValue& text) {
      held_.add(sizeof(std::string));
      thread_.tables.strings.emplace_back(text.text);
    });
    json_.on_close(path + ".markers.data[]", [this] { ++document_.markers; });
    json_.on_close(path, [this, depth] {
      held_.add(sizeof(Thread));
      for (std::size_t outer = 0; outer < depth; ++outer)
        thread_.place += fmt::format("processes[{}].", processes_.at(outer).children);
      thread_.place += fmt::format("threads[{}].", processes_.at(depth).threads.size());
      take_columns();
      processes_.at(depth).threads.push_back(std::exchange(thread_, {}));
    });
  }

  void on_rows(const std::string& path, Rows& rows) {
    json_.on_value(path + ".schema", [&rows](const JsonValue& schema) {
      for (const JsonValue& field : schema) {
        if (const auto index = parse_whole<std::uint16_t>(field.text))
          rows.schema[std::string(field.key)] = *index;
      }
    });
    json_.on_value(path + ".data[]", [this, &rows](const JsonValue& row) {
      held_.add(row.extent * sizeof(std::int64_t));
      for (const JsonValue& cell : row) rows.cells.push_back(cell_from(cell));
      rows.ends.push_back(rows.cells.size());
    });
  }

  void take_columns() {
    enum class Need { required, optional };
    // Returns a column in units of 1 / `scale`. A row leaves out the nulls at its end.
    const auto column = [this](const Rows& rows, std::string_view table, std::string_view field, Need need,
                               std::int64_t scale = 1) {
      Column items;
      const auto index = rows.schema.find(field);
      if (index == rows.schema.end()) {
        if (need == Need::optional) return items;
        fail(fmt::format("{}{}.schema has no {}", thread_.place, table, field));
      }
      for (std::size_t row = 0; row < rows.ends.size(); ++row) {
        const std::size_t at = (row > 0 ? rows.ends[row - 1] : 0) + index->second;
        const std::int64_t cell = at < rows.ends[row] ? rows.cells[at] : null;
        if (cell == unusable || (cell != null && scale == 1 && cell % millisecond != 0))
          fail(fmt::format("{}{}.data[{}] has a {} that is not a number that it can have", thread_.place,
                           table, row, field));
        items.push_back(cell == null ? null : cell / (millisecond / scale));
      }
      return items;
    };
    thread_.stack = column(samples_, "samples", "stack", Need::required);
    thread_.time = column(samples_, "samples", "time", Need::required, millisecond);
    thread_.cpu_delta = column(samples_, "samples", "threadCPUDelta", Need::optional, 1000);
    thread_.length = std::ssize(thread_.stack);
    Tables& tables = thread_.tables;
    tables.stack_frame = column(stacks_, "stackTable", "frame", Need::required);
    tables.stack_prefix = column(stacks_, "stackTable", "prefix", Need::required);
    tables.function_name = column(frames_, "frameTable", "location", Need::required);
    tables.frame_line = column(frames_, "frameTable", "line", Need::optional);
    tables.frame_category = column(frames_, "frameTable", "category", Need::optional);
    samples_ = stacks_ = frames_ = {};
  }

  /// A process's libraries may follow its threads, so frames are described only at its end.
  void finish_process(Process& process) {
    for (Thread& thread : process.threads) {
      describe_frames(thread, process);
      document_.threads.push_back(std::move(thread));
      starts_.push_back(process.start);
    }
    process = {};
  }

  /// Gives each frame a function and a resource of its own, in the same row.
  void describe_frames(Thread& thread, const Process& process) {
    Tables& tables = thread.tables;
    const std::vector<std::string> locations = std::exchange(tables.strings, {});
    const auto keep = [&](std::string_view text) {
      held_.add(sizeof(std::string) + text.size());
      tables.strings.emplace_back(text);
      return std::ssize(tables.strings) - 1;
    };
    for (std::int64_t row = 0; std::int64_t & name : tables.function_name) {
      if (name < 0 || name >= std::ssize(locations))
        fail(fmt::format("{}frameTable.data[{}] has a location that is not in stringTable", thread.place,
                         row));
      const Place place = place_from(locations[static_cast<std::size_t>(name)]);
      std::int64_t library =
          place.library.empty() ? null : index_for({std::string(place.library), "", "", ""});
      std::int64_t offset = null;
      if (place.name.starts_with("0x")) {
        const auto address =
            parse_integer<std::uint64_t>(std::string_view(place.name).substr(2), 16).value_or(0);
        const auto found = process.mappings.upper_bound(address);
        if (found != process.mappings.end() && found->second.start <= address) {
          library = found->second.library;
          offset = static_cast<std::int64_t>(address - found->second.base);
        }
      }
      name = keep(place.name);
      tables.function_file.push_back(place.file.empty() ? null : keep(place.file));
      tables.function_is_js.push_back(place.file.empty() ? 0 : 1);
      tables.function_line.push_back(place.line);
      tables.function_resource.push_back(row);
      tables.resource_library.push_back(library);
      tables.frame_address.push_back(offset);
      tables.frame_function.push_back(row++);
    }
  }

  /// Processes share a library's entry, so that its file is opened once.
  std::int64_t index_for(Library library) {
    const auto [entry, is_new] = libraries_.try_emplace({library.path, library.code_id, library.breakpad_id},
                                                        std::ssize(document_.libraries));
    if (is_new) {
      held_.add(sizeof(Library));
      document_.libraries.push_back(std::move(library));
    }
    return entry->second;
  }

  [[noreturn]] void fail(const std::string& cause) const { throw RunError(printable(name_) + ": " + cause); }

  std::string name_;
  JsonStream json_;
  HeldBytes held_;
  Document document_;
  std::optional<std::int64_t> version_;
  std::vector<Time> starts_;  ///< When the process of each of the document's threads started.
  std::map<std::tuple<std::string, std::string, std::string>, std::int64_t> libraries_;
  std::array<Process, 4> processes_;  ///< The processes that are being read, outermost first.
  Thread thread_;                     ///< The thread that is being read. The next three are its tables.
  Rows samples_, stacks_, frames_;
};

}  // namespace

Document parse_gecko(std::string_view text, const std::string& name, const Limits& limits) {
  return GeckoParser(name, limits).parse(text);
}

}  // namespace stackpipe::firefox
