#pragma once

#include <initializer_list>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "core/io/output.hpp"
#include "core/model/profile_tables.hpp"
#include "core/text/json.hpp"
#include "readers/shared/spill_queues.hpp"

namespace stackpipe::firefox_output {

/// Holds the text of all columns, in a temporary file once it is large.
struct ColumnStore {
  SpillQueues queues;
  std::size_t columns = 0;
};

/// A table that is filled row by row, and written as an array for each column.
class Table {
 public:
  Table(ColumnStore& store, std::vector<std::string_view> columns);

  /// Returns the row's index. Cells past the last column are ignored.
  std::size_t add(std::initializer_list<Json> cells);
  [[nodiscard]] std::size_t size() const { return rows_; }
  /// Writes the table as a JSON object that starts with the members `more`.
  void write(Output& out, Json::Members more = {}) const;

 private:
  ColumnStore& store_;
  std::vector<std::string_view> columns_;
  std::size_t first_queue_;
  std::size_t rows_ = 0;
};

/// The tables that all threads share. Rows are numbered as they are first used, so ids have no influence.
class SharedTables {
 public:
  SharedTables(const ProfileTables& profile, ColumnStore& store);

  /// Returns the stack's row, and adds what it needs.
  std::size_t row_of(StackId stack);
  /// Writes the members `libs` and `shared`.
  void write(Output& out) const;

  /// The list that the frames' categories refer to.
  static Json categories();

 private:
  struct Node {
    std::size_t end = 0;  ///< The stack's row plus 1, or 0 if it has none yet.
    std::uint32_t inline_depth = 0;
    FrameId outer{};  ///< The innermost frame that is not inlined.
  };

  template <typename Key>
  using Rows = std::map<Key, std::size_t>;

  std::size_t add_stack(StackId stack);
  std::size_t add_frame(const FrameText& frame, std::uint32_t inline_depth, const Json& symbol);
  std::size_t function_row(const FrameText& frame);
  /// Returns the row of the function that other frames were inlined into, or null if it has no module.
  Json symbol_row(const FrameText& outer);
  /// A module has the same row in `libs` and in `resourceTable`.
  std::size_t module_row(std::string_view module);
  std::size_t source_row(std::string_view file);
  std::size_t string_row(std::string_view text);

  const ProfileTables& profile_;
  Table stacks_, frames_, functions_, symbols_, resources_, sources_, locations_;
  Json::Items libraries_;
  std::vector<std::string_view> strings_;
  IdMap<StackId, Node> nodes_;
  std::vector<StackId> missing_;
  Rows<std::tuple<FrameId, std::uint32_t, FrameId>> frame_rows_;
  Rows<std::tuple<std::string_view, std::string_view, std::string_view, std::uint32_t, bool>> function_rows_;
  Rows<std::pair<std::string_view, std::string_view>> symbol_rows_;
  Rows<std::string_view> module_rows_, source_rows_, string_rows_;
};

}  // namespace stackpipe::firefox_output
