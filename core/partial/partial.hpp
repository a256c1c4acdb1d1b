// Partial results: samples added up by stack, thread and labels, with the account of their reading. Nothing
// else is lost, so they merge in any order. docs/fleet.md has the format.
#pragma once

#include "core/component/reader.hpp"
#include "core/io/output.hpp"
#include "core/model/profile.hpp"
#include "core/report/report.hpp"
#include "core/store/sample_store.hpp"

namespace stackpipe {

/// What a partial result knows of the run that made it.
struct History {
  Report report;
  bool has_all_labels = true;
  std::vector<std::string> label_keys{};  ///< If not all, those that it has.
};

namespace partial {

bool starts_one(Lookahead& bytes);

/// As `x.partial` or `x.partial.zst`. It is all that tells one that is empty or does not decompress.
bool is_named_so(const std::string& path);

/// Equal inputs give equal bytes. It uses up the store.
std::string encode(const Profile& profile, SampleStore& store, const Report& report, const Needs& needs);

ReaderType reader();

}  // namespace partial
}  // namespace stackpipe
