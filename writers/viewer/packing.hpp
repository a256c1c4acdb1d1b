#pragma once

#include "core/io/compression.hpp"
#include "core/text/json.hpp"
#include "writers/viewer/sample_table.hpp"

namespace stackpipe::viewer {

/// How a function is shown.
struct EntryLooks {
  std::string colour;
  Json more{};  ///< Whatever else the script knows about the function.
};

/// Encodes a SampleTable as `script/profile.js` reads it: columns of varints, and then a JSON text.
class Packer {
 public:
  /// Compresses the columns, which is most of the work. The table must last until `finish`.
  explicit Packer(const SampleTable& table);

  /// Returns all of the data, gzipped and in base 64. The members of `more` are added to the script's
  /// profile.
  std::string finish(const WriterContext& context,
                     const std::function<EntryLooks(const PageTree::Entry&)>& looks_of, Json::Members more);

 private:
  void compress(std::string_view bytes, bool is_last);

  const SampleTable& table_;
  std::unique_ptr<Compressor> gzip_ = compressor_for(".gz");
  std::string packed_;
};

}  // namespace stackpipe::viewer
