#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/limits.hpp"
#include "readers/firefox/document.hpp"
#include "symbolizer/file_search.hpp"
#include "symbolizer/module_symbols.hpp"

namespace stackpipe::firefox {

/// The `.syms.json` that samply writes beside a profile under --unstable-presymbolicate. It has the names of
/// just that profile's addresses, by the id of each library.
class SymbolFile {
 public:
  /// It is empty if there is none. Throws a RunError if it is damaged.
  SymbolFile(const std::string& profile_path, const FileSearch& search, const Limits& limits);

  /// Outermost first; none if it lacks the address.
  [[nodiscard]] std::vector<SourceFrame> frames_at(const Library& library, std::uint64_t address,
                                                   SymbolDetail detail) const;

 private:
  /// The first two are indexes into `texts_`.
  struct Function {
    std::size_t name;
    std::size_t file;
    std::uint32_t line;
  };

  struct Symbols {
    std::vector<std::vector<Function>> entries;
    std::map<std::uint64_t, std::size_t> entry_at;
  };

  std::vector<std::string> texts_;
  std::vector<std::string> names_;            ///< The texts, without argument lists.
  std::map<std::string, Symbols> libraries_;  ///< By Breakpad id.
};

}  // namespace stackpipe::firefox
