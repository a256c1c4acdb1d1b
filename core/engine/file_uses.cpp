#include "core/engine/file_uses.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "core/io/paths.hpp"
#include "core/text/escape.hpp"

namespace stackpipe {

void FileUses::read(const std::string& path, const std::string& role) {
  uses_.try_emplace(file_identity(path, Stream::input), role);
}

void FileUses::write(const Pipeline& pipeline, const RunSettings& settings, const std::string& whose) {
  for (const std::string& file : pipeline.files) read(file, "the pipeline");
  for (const std::string& list : pipeline.input_lists) read(list, "the list of inputs");
  if (!settings.pieces_path.empty()) read(settings.pieces_path, "the list of pieces");
  for (const WriterStep& writer : pipeline.writers) {
    if (!settings.partial_path.empty()) break;
    if (writer.type->about.has_no_file || settings.memory_outputs.contains(writer.options.text("path")))
      continue;
    const std::string clash = write(writer.options.text("path"), "the output of a writer" + whose);
    if (!clash.empty()) writer.options.reject(clash, "path");
  }
  const auto write_for_flag = [&](const std::string& flag, const std::string& path) {
    const std::string clash = write(path, "the file of " + flag + whose);
    if (!clash.empty()) throw PlacedError(flag, clash);
  };
  if (!settings.partial_path.empty()) write_for_flag("--partial", settings.partial_path);
  if (!settings.report_path.empty()) write_for_flag("--report", settings.report_path);
  if (!settings.checkpoint_path.empty()) {
    write_for_flag("--checkpoint", settings.checkpoint_path);
    write_for_flag("--checkpoint", settings.checkpoint_spool_path());
  }
}

std::string FileUses::write(const std::string& path, const std::string& role) {
  // Later, one of our own files could have that number.
  if (descriptor_named_by(path) && ::access(path.c_str(), F_OK) != 0) return printable(path) + " is not open";
  const std::string identity = file_identity(path, Stream::output);
  const auto [use, is_first] = uses_.try_emplace(identity, role);
  if (is_first || identity.empty()) return {};
  return fmt::format("{} is {} as well", path == "-" ? "standard output" : printable(path), use->second);
}

}  // namespace stackpipe
