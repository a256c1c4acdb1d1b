#include "writers/shared/source_files.hpp"

#include <fmt/core.h>

#include "core/io/input.hpp"
#include "core/text/escape.hpp"
#include "core/text/strings.hpp"

namespace stackpipe {

SourceFiles::SourceFiles(const Options& options, std::string_view wanted_by)
    : permissions_(options.permissions()) {
  const bool has_folders = options.is_given("source_path");
  if (!has_folders && wanted_by.empty()) return;
  pipeline_folder_ = options.file_folder_of(has_folders ? "source_path" : wanted_by);
  for (const std::string& folder :
       has_folders ? options.list("source_path") : std::vector<std::string>{"."}) {
    std::error_code error;
    if (!std::filesystem::is_directory(folder, error))
      options.reject(fmt::format("there is no folder {}", in_quotes(folder)), "source_path");
    folders_.push_back(std::filesystem::canonical(folder, error));
  }
}

/// The program may have been built elsewhere, so ever shorter suffixes of the path are tried.
std::string SourceFiles::find(std::string_view file) const {
  consume_prefix(file, "file://");
  for (; !file.empty(); take_until(file, '/')) {
    for (const std::filesystem::path& folder : folders_) {
      std::error_code error;
      const std::filesystem::path path = std::filesystem::canonical(folder / file, error);
      const bool is_inside =
          std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first == folder.end();
      constexpr std::uintmax_t largest = 1 << 24;
      const bool is_allowed =
          permissions_.allows(path) &&
          (pipeline_folder_.empty() || permissions_.lets_pipeline_read(path, pipeline_folder_));
      if (!error && is_inside && is_allowed && std::filesystem::is_regular_file(path, error) &&
          std::filesystem::file_size(path, error) <= largest)
        return path;
    }
  }
  return {};
}

const std::vector<std::string>& SourceFiles::lines_of(std::string_view file) {
  const auto [entry, is_new] = files_.try_emplace(std::string(file));
  const std::string path = is_new ? find(file) : "";
  const std::string text = path.empty() ? "" : read_text_file(path);
  for (std::string_view rest = text; !rest.empty();) {
    constexpr std::size_t longest = 300;
    const std::string line = printable(replaced(trim_right(take_until(rest, '\n')), "\t", "    "));
    entry->second.emplace_back(first_characters(line, longest));
  }
  return entry->second;
}

std::vector<std::uint32_t> lines_to_show(const std::set<std::uint32_t>& with_cost, std::uint32_t first_line,
                                         std::size_t lines_in_file) {
  constexpr std::uint64_t context = 2;
  constexpr std::uint64_t longest_gap = 30;
  std::set<std::uint32_t> shown = with_cost;
  std::uint64_t last = first_line;
  for (const std::uint64_t line : with_cost) {
    const bool is_near = last != 0 && last <= line && line - last <= longest_gap;
    for (std::uint64_t each = is_near ? last : line - std::min(line - 1, context);
         each <= std::min<std::uint64_t>(line + context, lines_in_file); ++each)
      shown.insert(static_cast<std::uint32_t>(each));
    last = line;
  }
  return {shown.begin(), shown.end()};
}

OptionSpec source_path_option(const std::string& help) {
  return {.name = "source_path", .type = OptionType::paths, .help = help, .shapes_result = false};
}

}  // namespace stackpipe
