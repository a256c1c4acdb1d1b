#pragma once

#include "writers/html/noise_bands.hpp"
#include "writers/shared/source_files.hpp"
#include "writers/top/report.hpp"
#include "writers/viewer/packing.hpp"

namespace stackpipe::html {

/// Collects the data for the page's script.
class PageData {
 public:
  explicit PageData(const WriterContext& context);

  void add(const Sample& sample) { samples_.add(sample); }
  /// Takes the same samples again, in any order and perhaps added up.
  void add_sum(const Sample& sum) { noise_.add(sum); }

  /// Call this after the last `add`. It may run beside `add_sum`.
  void pack_samples();

  /// Returns the data as a `viewer::Packer` does. `ranking` must list every function.
  std::string finish(const top::Ranking& ranking, const Runs& runs);

  /// Sentences that say what the page leaves out. Call this after `finish`.
  [[nodiscard]] const std::vector<std::string>& remarks() const { return remarks_; }

 private:
  [[nodiscard]] Json recipe_json() const;
  Json source_json(const viewer::PageTree::Entry& entry);

  const WriterContext& context_;
  SourceFiles sources_;
  viewer::SampleTableBuilder samples_;
  viewer::SampleTable table_;
  std::optional<viewer::Packer> packer_;
  NoiseBands noise_{context_};
  std::vector<std::string> remarks_;
};

}  // namespace stackpipe::html
