#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "core/component/batch.hpp"
#include "core/text/numbers.hpp"
#include "readers/call_graph/callgrind_line.hpp"
#include "readers/call_graph/callgrind_names.hpp"
#include "readers/call_graph/graph.hpp"

namespace stackpipe::call_graph::callgrind {

/// Builds a graph for each thread from the lines of a file. The parts of one thread are summed. Methods throw
/// BadLine on malformed input.
class Parser {
 public:
  using Thread = std::pair<std::int64_t, std::int64_t>;  ///< The pid and the thread's number.

  /// `events` are those of the first part. A later part may have some of them, in any order.
  Parser(std::vector<Event> events, Symbols& symbols, Allowance& allowance, Batch& out);

  void read(const Line& line);

  /// The graphs last as long as the parser.
  const std::map<Thread, Graph>& finish();

  /// These judge a last line that lacks a newline. It is certainly cut off if the file's creator
  /// `ends_lines`, and possibly cut off if `may_be_cut`.
  [[nodiscard]] bool ends_lines() const {
    return creator_ == Creator::valgrind || creator_ == Creator::xdebug;
  }
  [[nodiscard]] bool may_be_cut() const { return !is_checked_ && creator_ != Creator::yappi; }

 private:
  enum class Creator { other, valgrind, xdebug, stackprof, yappi };

  /// What `cob=` and `cfi=` say of the next call.
  struct Place {
    std::optional<std::string_view> object{};
    std::optional<std::string_view> file{};
  };

  /// What the lines of a part's body have set so far.
  struct Context {
    std::string_view object{};
    std::string_view file{};
    std::string_view inlined_file{};
    std::optional<FrameText> function{};
    Index function_index = no_index;
    Place before_callee{};  ///< What was given before the last `cfn=`.
    Place since_callee{};
    std::optional<std::string_view> callee{};
    std::optional<std::uint64_t> calls{};  ///< Set if the next line has the cost of a call.
    std::uint64_t line = 0;
  };

  void read_header(const Line& line);
  void read_events(std::string_view words);
  void read_positions(std::string_view words);
  void check_totals(std::string_view words);
  void add_costs_without_lines(std::uint64_t missing);
  void end_part();
  std::string_view object_named(std::string_view value);
  void read_specification(const Line& line);
  void read_costs(std::string_view words);
  void read_position(std::string_view& words);
  void read_amounts(std::string_view words);
  Graph& graph();

  std::vector<Event> events_;
  Symbols& symbols_;
  Allowance& allowance_;
  Batch& out_;
  Names objects_{allowance_};
  Names files_{allowance_};
  Names functions_{allowance_};
  std::map<Thread, Graph> graphs_;
  Creator creator_ = Creator::other;
  bool is_all_valgrinds_ = true;
  Thread thread_{unknown_id, unknown_id};
  std::vector<std::size_t> columns_;  ///< For each cost column, its index in `events_`.
  std::size_t positions_ = 1;
  std::optional<std::size_t> line_position_ = 0;
  Context context_;
  std::vector<std::uint64_t> costs_;
  std::vector<Uint128> self_costs_;  ///< The sums of the current part.
  bool is_part_open_ = false;        ///< True from a part's `events:` until its `totals:`.
  bool has_body_ = false;
  bool has_summary_ = false;
  bool is_checked_ = false;  ///< True if the last line was `totals:`.
  bool has_nameless_object_ = false;
};

}  // namespace stackpipe::call_graph::callgrind
