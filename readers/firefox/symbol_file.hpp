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
  /// Without such a file, the object has no symbols. Throws a RunError if the file is damaged.
  SymbolFile(const std::string& profile_path, const FileSearch& search, const Limits& limits);

  /// Returns the frames at an address, outermost first, or none if the file lacks the address.
  [[nodiscard]] std::vector<SourceFrame> frames_at(const Library& library, std::uint64_t address,
                                                   SymbolDetail detail) const;

 private:
  /// `name` and `file` are indexes into `texts_`.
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
  std::vector<std::string> names_;            ///< `texts_` without argument lists.
  std::map<std::string, Symbols> libraries_;  ///< By Breakpad id.
};

}  // namespace stackpipe::firefox
