#pragma once

#include <tsl/robin_map.h>

#include "core/model/profile_tables.hpp"
#include "core/text/hash.hpp"
#include "filters/shared/stack_map.hpp"

namespace stackpipe {

/// Samples added up by stack, thread and labels.
class Sums {
 public:
  enum class ContextId : std::uint32_t {};

  struct Row {
    StackId stack;
    ContextId context;
    Values values;
    Squares squares{};
  };

  explicit Sums(const ProfileTables& profile) : profile_(profile) {}

  void add(const Sample& sample);

  /// Puts the rows in an order that is the same in every run. Nothing may be added after it.
  void sort();

  std::vector<std::pair<ThreadId, LabelsId>> contexts;
  std::vector<Row> rows;

 private:
  const ProfileTables& profile_;
  tsl::robin_map<std::uint64_t, std::size_t, Hash> context_numbers_;
  tsl::robin_map<std::uint64_t, std::size_t, Hash> row_numbers_;
};

/// Sums for an export, in tables of their own that have only what the export shows. Equal threads of
/// different inputs are one, and `samples` counts only the default metric's event.
class ExportedSums {
 public:
  /// Without `keeps_places`, a frame is only its name.
  ExportedSums(const ProfileTables& profile, bool keeps_places);

  void add(Sample sample);

  ProfileTables tables;
  Sums sums{tables};

 private:
  const ProfileTables& profile_;
  bool keeps_places_;
  StackMap<StackId> stacks_{profile_, StackId::empty};
  IdMap<FrameId, std::optional<FrameId>> frames_;
  IdMap<ThreadId, std::optional<ThreadId>> threads_;
  IdMap<LabelsId, std::optional<LabelsId>> labels_;
};

}  // namespace stackpipe
