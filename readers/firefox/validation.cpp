
#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <utility>

#include "core/error.hpp"
#include "core/text/escape.hpp"
#include "readers/firefox/document.hpp"

namespace stackpipe::firefox {
namespace {

/// Before `first_version`, each thread had its own libraries. New versions move columns, so a version after
/// `last_version` could be misread.
constexpr std::int64_t first_version = 41;
constexpr std::int64_t last_version = 77;

/// Sets each item to null whose row lacks the flag `bit`.
void keep_if_flagged(Column& column, const Column& flags, int bit) {
  for (std::size_t row = 0; row < column.size(); ++row) {
    if ((flags[row] >> bit & 1) == 0) column[row] = null;
  }
}

void apply_frame_flags(Tables& tables) {
  tables.frame_inline_depth.assign(tables.frame_flags.size(), 1);
  keep_if_flagged(tables.frame_inline_depth, tables.frame_flags, 0);
  keep_if_flagged(tables.frame_address, tables.frame_flags, 1);
  keep_if_flagged(tables.frame_library, tables.frame_flags, 1);
  keep_if_flagged(tables.frame_category, tables.frame_flags, 2);
  keep_if_flagged(tables.frame_line, tables.frame_flags, 4);
}

void apply_function_flags(Tables& tables) {
  tables.function_is_js.assign(tables.function_flags.size(), 1);
  keep_if_flagged(tables.function_is_js, tables.function_flags, 0);
  keep_if_flagged(tables.function_resource, tables.function_flags, 2);
  keep_if_flagged(tables.function_source, tables.function_flags, 3);
  keep_if_flagged(tables.function_line, tables.function_flags, 4);
}

class Validator {
 public:
  /// `place` is the input's name, and the path of the object that is checked.
  Validator(const Document& document, std::string place) : document_(document), place_(std::move(place)) {}

  void check_tables(Tables& tables) const {
    using T = Tables;
    const auto is = [&](Column T::*column) {
      return Named{std::ranges::find(column_paths, column, &ColumnPath::column)->path, tables.*column};
    };
    const std::size_t strings = document_.strings_of(tables).size();
    const bool has_offsets = document_.version >= 66;
    check_length(is(has_offsets ? &T::stack_prefix_offset : &T::stack_prefix), tables.stack_frame.size());
    for (const auto column :
         {&T::frame_address, &T::frame_library, &T::frame_line, &T::frame_inline_depth, &T::frame_category})
      check_length_if_given(is(column), tables.frame_function.size());
    for (const auto column : {&T::function_is_js, &T::function_resource, &T::function_file,
                              &T::function_source, &T::function_line})
      check_length_if_given(is(column), tables.function_name.size());

    if (document_.version >= 71) {
      check_length(is(&T::frame_flags), tables.frame_function.size());
      apply_frame_flags(tables);
    }
    if (document_.version >= 75) {
      check_length(is(&T::function_flags), tables.function_name.size());
      apply_function_flags(tables);
    }

    check_indexes(is(&T::stack_frame), tables.frame_function.size());
    check_indexes(is(&T::frame_function), tables.function_name.size());
    check_indexes(is(&T::function_name), strings);
    check_indexes_or_none(is(&T::frame_library), document_.libraries.size());
    check_indexes_or_none(is(&T::resource_library), document_.libraries.size());
    if (document_.version < 70)
      check_indexes_or_none(is(&T::function_resource), tables.resource_library.size());
    check_indexes_or_none(is(&T::function_file), strings);
    check_indexes_or_none(is(&T::function_source), document_.shared.source_file.size());
    check_indexes_or_none(is(&T::source_file), strings);

    if (has_offsets) tables.stack_prefix.assign(tables.stack_frame.size(), null);
    for (std::int64_t row = 0; row < std::ssize(tables.stack_frame); ++row) {
      std::int64_t& prefix = tables.stack_prefix[static_cast<std::size_t>(row)];
      const std::int64_t offset = has_offsets ? item_at(tables.stack_prefix_offset, row) : 0;
      if (offset < 0 || offset > row || (prefix != null && (prefix < 0 || prefix >= row)))
        fail(fmt::format("stackTable.{}[{}] is not of an earlier stack",
                         has_offsets ? "prefixOffset" : "prefix", row));
      if (offset > 0) prefix = row - offset;
    }
  }

  void check_samples(Thread& thread) const {
    if (thread.length == null) fail("samples has no length");
    const auto length = static_cast<std::size_t>(thread.length);
    const bool has_deltas = thread.time.empty() && !thread.time_delta.empty();
    const Named times =
        has_deltas ? Named{"samples.timeDeltas", thread.time_delta} : Named{"samples.time", thread.time};
    check_length({"samples.stack", thread.stack}, length);
    check_length(times, length);
    check_length_if_given({"samples.threadCPUDelta", thread.cpu_delta}, length);
    if (!thread.weight.empty()) check_size("samples.weight", thread.weight.size(), length);
    if (!thread.count.empty()) check_size("samples.stackpipeCount", thread.count.size(), length);
    check_indexes_or_none({"samples.stack", thread.stack}, document_.tables_of(thread).stack_frame.size());
    Time sum = 0;
    for (std::size_t row = 0; row < length; ++row) {
      if (times.column[row] == null || (has_deltas && __builtin_add_overflow(sum, times.column[row], &sum)))
        fail(fmt::format("{}[{}] is no number of milliseconds", times.path, row));
      if (has_deltas) thread.time_delta[row] = sum;
    }
    if (has_deltas) thread.time = std::exchange(thread.time_delta, {});
  }

 private:
  struct Named {
    std::string_view path;
    const Column& column;
  };

  void check_size(std::string_view path, std::size_t size, std::size_t rows) const {
    if (size != rows) fail(fmt::format("{} has {}, expected {}", path, count_of(size, "item"), rows));
  }

  void check_length(const Named& named, std::size_t rows) const {
    check_size(named.path, named.column.size(), rows);
  }

  void check_length_if_given(const Named& named, std::size_t rows) const {
    if (!named.column.empty()) check_length(named, rows);
  }

  void check_indexes(const Named& named, std::size_t rows, bool may_be_none = false) const {
    for (std::size_t row = 0; row < named.column.size(); ++row) {
      const std::int64_t index = named.column[row];
      if ((index >= 0 && std::cmp_less(index, rows)) || (may_be_none && (index == null || index == -1)))
        continue;
      fail(fmt::format("{}[{}] is {}, but its table has {}", named.path, row,
                       index == null ? "null" : std::to_string(index), count_of(rows, "row")));
    }
  }

  void check_indexes_or_none(const Named& named, std::size_t rows) const { check_indexes(named, rows, true); }

  [[noreturn]] void fail(const std::string& cause) const { throw RunError(place_ + cause); }

  const Document& document_;
  std::string place_;
};

}  // namespace

void validate(Document& document, const std::string& name) {
  const std::string place = printable(name) + ": ";
  const char* const advice = "load it in the Firefox Profiler, and download it from there";
  if (document.version == null)
    throw RunError(fmt::format(
        "{}it has no meta.preprocessedProfileVersion, so it is no processed profile; {}", place, advice));
  if (document.version < first_version || document.version > last_version) {
    throw RunError(
        fmt::format("{}it is in version {} of the processed format, and versions {} to {} are read; {}",
                    place, document.version, first_version, last_version,
                    document.version < first_version ? advice : "it needs a later stackpipe"));
  }
  Validator(document, place + "shared.").check_tables(document.shared);
  for (Thread& thread : document.threads) {
    const Validator validator(document, place + thread.place);
    validator.check_tables(thread.tables);
    validator.check_samples(thread);
  }
}

}  // namespace stackpipe::firefox
