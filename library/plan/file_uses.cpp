#include "library/plan/file_uses.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "core/files/paths.hpp"
#include "core/text/escape.hpp"
#include "library/plan/named_files.hpp"

namespace stackpipe {

std::vector<WrittenFile> files_written(const Pipeline& pipeline, const RunSettings& settings) {
  std::vector<WrittenFile> files;
  for (const WriterStep& writer : pipeline.writers) {
    const std::string& path = writer.options.text("path");
    if (!writer.type->about.has_no_file && !settings.memory_outputs.contains(path))
      files.push_back({path, writer.options.place_of("path"), "the output of a writer"});
  }
  const std::string spool = settings.checkpoint_path.empty() ? "" : settings.checkpoint_spool_path();
  for (const auto& [flag, path] : {std::pair<std::string, std::string>("--report", settings.report_path),
                                   {"--checkpoint", settings.checkpoint_path},
                                   {"--checkpoint", spool}}) {
    if (!path.empty()) files.push_back({path, flag, "the file of " + flag});
  }
  return files;
}

void FileUses::read(const std::string& path, const std::string& role) {
  uses_.try_emplace(file_identity(path, Stream::input), role);
}

void FileUses::write(const Pipeline& pipeline, const RunSettings& settings, const std::string& whose) {
  for (const std::string& file : pipeline.files) read(file, "the pipeline");
  for (const std::string& list : pipeline.input_lists) read(list, "the list of inputs");
  if (!settings.pieces_path.empty()) read(settings.pieces_path, "the list of pieces");
  for (const WrittenFile& file : files_written(pipeline, settings)) {
    require_local_path(file.path);
    const std::string clash = write(file.path, file.role + whose);
    if (!clash.empty()) throw PlacedError(file.place, clash);
  }
}

std::string FileUses::write(const std::string& path, const std::string& role) {
  // If the descriptor is not open now, one of our own files could get its number later.
  if (descriptor_named_by(path) && ::access(path.c_str(), F_OK) != 0) return printable(path) + " is not open";
  const std::string identity = file_identity(path, Stream::output);
  const auto [use, is_first] = uses_.try_emplace(identity, role);
  if (is_first || identity.empty()) return {};
  return fmt::format("{} is {} as well", path == "-" ? "standard output" : printable(path), use->second);
}

}  // namespace stackpipe
