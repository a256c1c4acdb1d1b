#pragma once

#include <map>

#include "library/plan/settings.hpp"
#include "pipeline/pipeline.hpp"

namespace stackpipe {

struct WrittenFile {
  std::string path;
  std::string place;  ///< The place of the option or flag that names the file.
  std::string role;   ///< Such as "the file of --report".
};

/// Returns the files that a run writes. Outputs in memory are not included.
std::vector<WrittenFile> files_written(const Pipeline& pipeline, const RunSettings& settings);

/// Tracks what each file is used for, so that no output overwrites a file that is needed.
class FileUses {
 public:
  void read(const std::string& path, const std::string& role);

  /// Registers the files that a run writes, and throws a UsageError for one that is in use. `whose` names the
  /// run in messages.
  void write(const Pipeline& pipeline, const RunSettings& settings, const std::string& whose = "");

 private:
  /// Returns an error message, or "" if the file is free.
  std::string write(const std::string& path, const std::string& role);

  std::map<std::string, std::string> uses_;
};

// Keeps any file's samples from being counted twice.

/// Removes files that this run writes, if a folder or a glob found them, and files that an earlier run wrote
/// from other inputs of the same reader. Throws a UsageError if that leaves a reader no input.
void leave_out_own_outputs(std::vector<PlannedInput>& inputs, const std::vector<WrittenFile>& outputs,
                           Notes& notes);

/// Each reader reads a file once, however often it is named or linked.
void leave_out_repeats(std::vector<PlannedInput>& inputs, Notes& notes);

/// After reading, throws a RunError if a file is in a partial result and in another input too. With
/// `has_pieces`, two readers may share a file, as they may in a run on one machine.
void refuse_overlapping_partials(const Report& report, bool has_pieces);

}  // namespace stackpipe
