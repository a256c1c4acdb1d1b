#pragma once

#include <map>
#include <memory>
#include <string>

#include "core/component/reader.hpp"
#include "readers/v8/source_map.hpp"
#include "symbolizer/file_search.hpp"

namespace stackpipe::v8 {

/// Finds the source map of each script: on the symbol path, or where the script itself says. Outside the
/// symbol path, files that were written after the profile are of another build.
class SourceMapFinder {
 public:
  explicit SourceMapFinder(const OpenRequest& request);

  /// Returns null if the script has no map. A map lasts as long as the finder.
  const SourceMap* map_of(std::string_view url);

 private:
  std::unique_ptr<SourceMap> find(const std::string& url);
  std::unique_ptr<SourceMap> named_by(const std::string& script, const std::string& url, bool is_trusted);
  std::unique_ptr<SourceMap> parse(std::string_view text, const std::string& url, const std::string& path);
  [[nodiscard]] std::string text_of(const std::string& path) const;

  FileSearch search_;
  Limits limits_;
  Notes& notes_;
  std::optional<std::int64_t> recorded_at_;
  std::map<std::string, std::unique_ptr<SourceMap>, std::less<>> maps_;
};

}  // namespace stackpipe::v8
