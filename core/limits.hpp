#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "core/error.hpp"

namespace stackpipe {

/// A bound on something that input could make grow without end.
struct Limit {
  const char* name;        ///< The limit's key under `limits:`.
  const char* subject;     ///< What is limited: "a stack".
  const char* unit;        ///< What is counted: "frames".
  std::uint64_t most;      ///< The limit itself, in `unit`.
  std::uint64_t ceiling;   ///< The highest value that the option may set.
  bool is_of_run = false;  ///< All inputs count toward the limit, so leaving one out does not help.

  /// Converts a limit in MiB to bytes.
  [[nodiscard]] constexpr std::uint64_t bytes() const { return most << 20; }

  /// Names the limit and the option that raises it.
  [[nodiscard]] std::string complaint() const;

  // These throw a LimitError.
  [[noreturn]] void refuse() const;
  void check(std::uint64_t count) const {
    if (count > most) refuse();
  }
  void check_bytes(std::uint64_t size) const {
    if (size > bytes()) refuse();
  }
};

/// The ceilings follow from offsets and ids of 32 bits.
struct Limits {
  Limit record_mib{"record_mib", "a line or record", "MiB", 64, 1024};
  Limit whole_mib{"whole_mib", "a file that must be held whole", "MiB", 512, 1 << 24};
  Limit depth{"depth", "a stack", "frames", 1'000'000, 1 << 30};
  Limit json_depth{"json_depth", "JSON nesting", "levels", 1000, 1 << 30};
  Limit metrics{"metrics", "the profile", "metrics", 1000, 1 << 20};
  Limit names{"names",   "the profile", "distinct names, frames, threads or sets of labels",
              4'000'000, 1 << 30,       true};
  Limit stacks{"stacks", "the profile", "distinct call paths", 50'000'000, UINT32_MAX - 1, true};
  Limit cycle_steps{"cycle_steps", "untangling a call graph's cycles", "steps", 20'000'000,
                    std::uint64_t{1} << 50};

  static constexpr std::array all{&Limits::record_mib, &Limits::whole_mib,  &Limits::depth,
                                  &Limits::json_depth, &Limits::metrics,    &Limits::names,
                                  &Limits::stacks,     &Limits::cycle_steps};

  static constexpr Limits highest() {
    Limits limits;
    for (const auto member : all) (limits.*member).most = (limits.*member).ceiling;
    return limits;
  }
};

/// A limit was exceeded. The error is thrown without a place, and a caller that knows one adds it.
class LimitError : public RunError {
 public:
  explicit LimitError(const Limit& limit) : RunError(limit.complaint()), is_of_run_(limit.is_of_run) {}

  /// Returns this error with `place` in front, unless it has a place already.
  [[nodiscard]] LimitError at(const std::string& place) const {
    return has_place_ ? *this : LimitError(place + ": " + what(), is_of_run_);
  }
  [[nodiscard]] bool is_of_run() const { return is_of_run_; }

 private:
  LimitError(const std::string& placed, bool is_of_run)
      : RunError(placed), is_of_run_(is_of_run), has_place_(true) {}

  bool is_of_run_;
  bool has_place_ = false;
};

class LimitAtLine : public LimitError {
 public:
  LimitAtLine(const Limit& limit, std::uint64_t line) : LimitError(limit), line(line) {}

  std::uint64_t line;  ///< An index into the lines that the thrower was given.
};

}  // namespace stackpipe
