#pragma once

#include "core/io/input.hpp"
#include "core/load/load.hpp"
#include "core/load/parallel_parse.hpp"

namespace stackpipe {

/// Reads one input. It shares only the symbols with the run, so several inputs can be read at once.
class InputReading {
 public:
  InputReading(const LoadPlan& plan, const PlannedInput& planned, Symbols& symbols);

  /// How far reading has come.
  struct Offset {
    std::uint64_t text_bytes = 0;
    std::uint64_t lines = 0;
  };

  /// The line indexes of a batch count from `first_line`. If `next` is set, reading can resume there.
  using Take = std::function<void(const Batch&, std::uint64_t first_line, std::optional<Offset> next)>;

  /// Reads from `from`, or else from the start. `take` is called by one thread at a time, in the input's
  /// order.
  void read(unsigned jobs, std::optional<Offset> from, const Take& take);

  /// Returns offsets of record starts about `distance` apart, or none if the input must be read whole.
  std::vector<std::uint64_t> find_boundaries(std::uint64_t distance);

  /// The input's name. For a range after the first, it includes the byte from which lines are counted.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const Input& input() const { return input_; }
  [[nodiscard]] const Contents& contents() const { return opened_.contents; }
  Notes notes;

 private:
  void open(Symbols& symbols);
  void report_missing_part(const std::string& cause);
  void read_all(unsigned jobs, std::optional<Offset> from, const Take& take);
  void read_records(const RecordReader& reader, unsigned jobs, Offset offset, const Take& take);

  const LoadPlan& plan_;
  const PlannedInput& planned_;
  Input input_;
  std::string name_;
  std::unique_ptr<Head> head_;
  OpenedInput opened_;
};

}  // namespace stackpipe
