#pragma once

#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "core/model/symbols.hpp"
#include "core/report/report.hpp"
#include "symbolizer/file_search.hpp"
#include "symbolizer/module_symbols.hpp"

namespace stackpipe {

/// Turns addresses into frames, for every reader and filter, and keeps account of those that get no name.
class Symbolizer {
 public:
  Symbolizer(const Options& options, SymbolDetail detail, Symbols& symbols)
      : search_(options), detail_(detail), symbols_(symbols) {}

  /// The frames at a place in a binary, outermost first, and none if it has no name. A caller's address must
  /// lie inside its call. If `place` has no mapping, its address is one in the file. The frames get their
  /// kind and location from `like`. `uses` is the address's weight in `account`.
  std::vector<FrameId> frames_at(const Binary& binary, const Location& place, FrameText like,
                                 std::uint64_t uses = 1);
  /// The open files of a binary, which last until `close_modules`.
  ModuleSymbols& module_of(const Binary& binary);
  void close_modules() { modules_.clear(); }

  // These are the steps of `frames_at`, for a reader that searches modules in parallel or has other sources
  // of names.

  [[nodiscard]] const FileSearch& search() const { return search_; }
  [[nodiscard]] SymbolDetail detail() const { return detail_; }
  /// Appends a frame for each function. Those after the first are inlined.
  void intern(std::span<const SourceFrame> functions, FrameText like, std::vector<FrameId>& frames);
  void count_named(std::uint64_t uses) { all_uses_ += uses; }
  /// `module` is empty for addresses outside all modules. `is_refused` says that a file of its name was not
  /// used.
  void count_unnamed(const std::string& module, const std::string& advice, std::uint64_t uses,
                     bool is_refused = false);
  void count_without_module(std::uint64_t uses) {
    count_unnamed("", "the profile does not say which file they are in", uses);
  }
  void note_missing_split_dwarf(const std::string& module) { lack_split_dwarf_.insert(module); }

  [[nodiscard]] bool has_counted() const { return all_uses_ > 0; }
  /// Says what share of the uses has no name, in which modules, and how to supply names. `noun` names the
  /// uses.
  [[nodiscard]] std::vector<std::string> account(std::string_view noun) const;
  /// Nearly every recording has a few frames without a name, so only many of them are a warning.
  void report(Notes& notes, std::string_view noun) const;

 private:
  FileSearch search_;
  SymbolDetail detail_;
  Symbols& symbols_;
  std::map<Binary, std::unique_ptr<ModuleSymbols>> modules_;
  std::map<std::pair<std::string, std::string>, std::uint64_t> unnamed_;  ///< By module and advice.
  std::set<std::string> lack_split_dwarf_;
  std::uint64_t all_uses_ = 0;
  std::uint64_t unnamed_uses_ = 0;
  bool has_refused_file_ = false;
};

}  // namespace stackpipe
