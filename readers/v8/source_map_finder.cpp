#include "readers/v8/source_map_finder.hpp"

#include <fmt/core.h>

#include <boost/archive/iterators/binary_from_base64.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <filesystem>

#include "core/io/input.hpp"
#include "core/text/escape.hpp"
#include "core/text/numbers.hpp"
#include "core/text/strings.hpp"

namespace stackpipe::v8 {
namespace {

std::string without_percent_escapes(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = text[i] == '%' && i + 2 < text.size()
                          ? parse_integer<std::uint8_t>(text.substr(i + 1, 2), 16)
                          : std::nullopt;
    plain += byte ? static_cast<char>(*byte) : text[i];
    i += byte ? 2 : 0;
  }
  return plain;
}

/// A URL without its scheme, host and query.
std::string path_of_url(std::string_view url) {
  const std::size_t scheme_end = url.find("://");
  if (scheme_end == npos) return std::string(url);
  url.remove_prefix(std::min(url.size(), url.find('/', scheme_end + 3)));
  return without_percent_escapes(url.substr(0, url.find_first_of("?#")));
}

/// Returns nothing for a damaged URL.
std::string content_of_data_url(std::string_view url) {
  if (!take_until(url, ',').ends_with(";base64")) return without_percent_escapes(url);
  url = url.substr(0, url.find('='));
  using namespace boost::archive::iterators;
  transform_width<binary_from_base64<const char*>, 8, 6> byte(url.data());
  std::string bytes(url.size() * 3 / 4, '\0');
  try {
    std::copy_n(byte, bytes.size(), bytes.begin());
  } catch (const dataflow_exception&) {
    return {};
  }
  return bytes;
}

/// The comment must be among those that end the script, as the same words may be in one of its strings.
std::string_view map_reference_in(std::string_view script) {
  for (script = trim(script); !script.empty();) {
    const std::size_t start = script.rfind('\n') + 1;
    std::string_view line = trim(script.substr(start));
    if (consume_prefix(line, "//# sourceMappingURL=") || consume_prefix(line, "//@ sourceMappingURL="))
      return line;
    if (!line.empty() && !line.starts_with("//")) break;
    script = script.substr(0, start == 0 ? 0 : start - 1);
  }
  return {};
}

}  // namespace

SourceMapFinder::SourceMapFinder(const OpenRequest& request)
    : search_(request.options),
      limits_(request.limits),
      notes_(request.notes),
      recorded_at_(request.written_at) {}

const SourceMap* SourceMapFinder::map_of(std::string_view url) {
  auto known = maps_.find(url);
  if (known == maps_.end()) known = maps_.emplace(url, find(std::string(url))).first;
  return known->second.get();
}

std::string SourceMapFinder::text_of(const std::string& path) const {
  const std::optional<File> file = search_.may_read(path) ? open_regular_file(path) : std::nullopt;
  // A file of size 0 is not read: files in /proc report that size, and some of them never end.
  const std::uint64_t size = file ? file->size().value_or(0) : 0;
  limits_.whole_mib.check_bytes(size);
  const std::string bytes = size > 0 ? read_if_present(path) : "";
  return std::string(decode_text(std::make_unique<Lookahead>(std::make_unique<MemorySource>(bytes)))
                         ->peek(2 * bytes.size()));
}

std::unique_ptr<SourceMap> SourceMapFinder::find(const std::string& url) {
  const std::string path = path_of_url(url);
  if (base_name(path).empty() || url.starts_with("node:")) return nullptr;
  for (const std::string& map : search_.in_folders(path + ".map")) {
    if (const std::string text = text_of(map); !text.empty()) return parse(text, url, map);
  }
  for (const std::string& script : search_.in_folders(path)) {
    if (std::unique_ptr<SourceMap> map = named_by(script, url, true)) return map;
  }
  return url.starts_with("file://") || url.starts_with('/') ? named_by(path, url, false) : nullptr;
}

std::unique_ptr<SourceMap> SourceMapFinder::named_by(const std::string& script, const std::string& url,
                                                     bool is_trusted) {
  const std::string code = text_of(script);
  const std::string_view reference = map_reference_in(code);
  if (reference.empty()) return nullptr;
  const bool is_inline = reference.starts_with("data:");
  const std::string path =
      is_inline
          ? script
          : path_of_url(resolve_url(
                "file://" + replaced(std::filesystem::absolute(script).string(), "%", "%25"), reference));
  const auto is_newer = [&](const std::string& file) { return time_of_last_write(file) > recorded_at_; };
  if (!is_trusted && (is_newer(script) || is_newer(path))) {
    notes_.warn(fmt::format(
        "the source map of {} is not used, as {}; give that of the build that ran with --symbol-path",
        printable(script),
        recorded_at_ ? "it has changed since the profile was written"
                     : "a piped profile does not show when it was written"));
    return nullptr;
  }
  if (is_inline) return parse(content_of_data_url(reference), url, script);
  std::vector<std::string> candidates = search_.in_folders(path);
  if (!contains(reference, "://") || reference.starts_with("file://"))
    candidates.insert(candidates.begin(), path);
  for (const std::string& candidate : candidates) {
    if (const std::string text = text_of(candidate); !text.empty())
      return parse(text, resolve_url(url, reference), candidate);
  }
  // Many packages are published without the maps that they name.
  if (!contains(script, "/node_modules/"))
    notes_.remark(
        fmt::format("the source map {} was not found; give it with --symbol-path", printable(path)));
  return nullptr;
}

std::unique_ptr<SourceMap> SourceMapFinder::parse(std::string_view text, const std::string& url,
                                                  const std::string& path) {
  try {
    return std::make_unique<SourceMap>(
        text, url.substr(0, contains(url, "://") ? url.find_first_of("?#") : npos), limits_);
  } catch (const RunError& error) {
    notes_.warn(fmt::format("the source map in {} is not used: {}", printable(path), error.what()));
    return nullptr;
  }
}

}  // namespace stackpipe::v8
