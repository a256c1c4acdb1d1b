#include <set>

#include "core/report/report.hpp"
#include "core/text/escape.hpp"
#include "core/text/strings.hpp"

namespace stackpipe {
namespace {

/// Takes the inputs' folders out of sentences.
class FolderRemover {
 public:
  /// Remembers the folder of `path`, and returns the file's name.
  std::string add(const std::string& path) {
    const std::string_view name = base_name(path);
    if (name.size() + 1 < path.size()) folders_.insert(printable(path.substr(0, path.size() - name.size())));
    return std::string(name);
  }

  /// Removes the folders, and keeps only the first line, as later lines quote what a program printed.
  [[nodiscard]] std::string cleaned(std::string_view sentence) const {
    const std::string_view line = take_until(sentence, '\n');
    std::string kept;
    for (std::size_t at = 0; at < line.size(); ++at) {
      if (at == 0 || contains(" ('", line.substr(at - 1, 1))) at += longest_folder_at(line.substr(at));
      kept += line.substr(at, 1);
    }
    if (!sentence.empty() && kept.ends_with(':')) kept.pop_back();
    return kept;
  }

 private:
  [[nodiscard]] std::size_t longest_folder_at(std::string_view text) const {
    std::size_t longest = 0;
    for (std::size_t slash = text.find('/'); slash != npos; slash = text.find('/', slash + 1)) {
      if (folders_.contains(text.substr(0, slash + 1))) longest = slash + 1;
    }
    return longest;
  }

  std::set<std::string, std::less<>> folders_;
};

}  // namespace

Report shareable(Report report) {
  FolderRemover folders;
  for (Report::Input& input : report.inputs) {
    input.name = folders.add(input.name);
    input.partial = folders.add(input.partial);
  }
  for (Report::Unreadable& input : report.unreadable) {
    input.name = folders.add(input.name);
    input.cause = printable(input.name);
  }
  for (Report::Skip& skip : report.first_skipped) {
    skip.input = folders.add(skip.input);
    skip.complaint.clear();
  }
  const Notes notes = std::exchange(report.notes, {});
  for (const std::string& text : notes.remarks) report.notes.remark(folders.cleaned(text));
  for (const std::string& text : notes.warnings) report.notes.warn(folders.cleaned(text));
  for (const auto& [tally, count] : std::exchange(report.tallies, {}))
    report.tallies[{tally.counter, folders.cleaned(tally.detail), tally.second_detail}] += count;
  return report;
}

}  // namespace stackpipe
