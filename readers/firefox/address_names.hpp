#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "core/component/reader.hpp"
#include "readers/firefox/document.hpp"
#include "readers/firefox/symbol_file.hpp"
#include "symbolizer/symbolizer.hpp"

namespace stackpipe::firefox {

/// Symbolizes the frames that a profile leaves as addresses. All addresses are collected first, so that only
/// one library is open at a time.
class AddressNames {
 public:
  explicit AddressNames(const OpenRequest& request);

  /// Registers an address for `look_up`. `address` is relative to the library's first segment, and for a
  /// caller it points inside the call instruction. `uses` is how often it occurs in the samples' stacks.
  void ask(std::int64_t library, std::int64_t address, CodeKind kind, std::uint64_t uses);

  /// Counts frames that need no lookup, or that have no library to look in.
  void count_named(std::uint64_t uses) { symbolizer_.count_named(uses); }
  void count_without_library(std::uint64_t uses) { symbolizer_.count_without_module(uses); }

  /// Symbolizes all registered addresses, and reports the frames that got no name.
  void look_up(const Document& document);

  /// Returns the frames at an address, outermost first. Call it after `look_up`.
  [[nodiscard]] const std::vector<FrameId>& frames_at(std::int64_t library, std::int64_t address) const {
    return sites_.at(library).at(address).frames;
  }

 private:
  struct Site {
    CodeKind kind = CodeKind::native;
    std::uint64_t uses = 0;
    std::vector<FrameId> frames;
  };

  using Sites = std::map<std::int64_t, Site>;  ///< By address.

  void name_sites(const Library& library, Sites& sites, bool is_elf);

  Symbols& symbols_;
  Notes& notes_;
  Symbolizer symbolizer_;
  SymbolFile symbol_file_;
  bool keeps_addresses_;
  std::map<std::int64_t, Sites> sites_;  ///< By library.
};

}  // namespace stackpipe::firefox
