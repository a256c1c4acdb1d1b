#include "readers/firefox/symbol_file.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "core/io/input.hpp"
#include "core/text/numbers.hpp"
#include "core/text/strings.hpp"
#include "readers/json/stream.hpp"
#include "symbolizer/demangle.hpp"

namespace stackpipe::firefox {
namespace {

/// Normalizes a Breakpad id. samply writes it as a UUID, and appends the age only if that is not 0.
std::string plain_id(std::string_view id) {
  std::string plain = to_lower(replaced(id, "-", ""));
  return plain.size() == 32 ? plain + '0' : plain;
}

std::size_t index_in(const JsonValue& object, std::string_view key) {
  return parse_whole<std::size_t>(text_in(&object, key)).value_or(npos);
}

}  // namespace

SymbolFile::SymbolFile(const std::string& profile_path, const FileSearch& search, const Limits& limits) {
  const std::string beside = std::filesystem::path(profile_path).replace_extension("syms.json");
  std::vector<std::string> candidates = search.in_folders(beside);
  candidates.push_back(beside);
  const auto path = std::ranges::find_if(
      candidates, [&](const std::string& each) { return search.may_read(each) && open_regular_file(each); });
  if (path == candidates.end()) return;

  JsonStream json(limits);
  Symbols library;
  std::string id;
  json.on_value("string_table[]", [&](const JsonValue& text) {
    names_.push_back(without_arguments(texts_.emplace_back(text.text)));
  });
  json.on_value("data[].debug_id", [&](const JsonValue& text) { id = plain_id(text.text); });
  json.on_value("data[].symbol_table[]", [&](const JsonValue& symbol) {
    std::vector<Function>& functions = library.entries.emplace_back();
    for (const JsonValue& frame : list_in(&symbol, "frames"))
      functions.push_back({index_in(frame, "function"), index_in(frame, "file"),
                           parse_whole<std::uint32_t>(text_in(&frame, "line")).value_or(0)});
    std::ranges::reverse(functions);
    if (functions.empty()) functions.push_back({npos, npos, 0});
    if (functions[0].name == npos) functions[0].name = index_in(symbol, "symbol");
  });
  json.on_value("data[].known_addresses[]", [&](const JsonValue& pair) {
    std::vector<std::uint64_t> numbers;
    for (const JsonValue& number : pair)
      numbers.push_back(parse_whole<std::uint64_t>(number.text).value_or(npos));
    if (numbers.size() == 2) library.entry_at[numbers[0]] = numbers[1];
  });
  json.on_close("data[]", [&] { libraries_[std::exchange(id, {})] = std::exchange(library, {}); });
  Input input(*path);
  json.read(input.text(), *path);
}

std::vector<SourceFrame> SymbolFile::frames_at(const Library& library, std::uint64_t address,
                                               SymbolDetail detail) const {
  std::vector<SourceFrame> frames;
  const auto symbols =
      library.breakpad_id.empty() ? libraries_.end() : libraries_.find(plain_id(library.breakpad_id));
  if (symbols == libraries_.end()) return frames;
  const auto entry = symbols->second.entry_at.find(address);
  if (entry == symbols->second.entry_at.end() || entry->second >= symbols->second.entries.size())
    return frames;
  for (const Function& function : symbols->second.entries[entry->second]) {
    if (function.name >= names_.size() || (!frames.empty() && !detail.inlined_calls)) break;
    const bool has_place = detail.lines && function.file < texts_.size();
    frames.push_back({names_[function.name], has_place ? std::string_view(texts_[function.file]) : "",
                      has_place ? function.line : 0});
  }
  return frames;
}

}  // namespace stackpipe::firefox
