#include <fmt/core.h>

#include <map>
#include <set>

#include "core/error.hpp"
#include "core/files/provenance.hpp"
#include "core/text/escape.hpp"
#include "library/plan/file_uses.hpp"
#include "readers/partial/format.hpp"

namespace stackpipe {
namespace {

/// The index of a reader or of a side of a comparison, and a file's fingerprint.
using FileUse = std::pair<std::size_t, std::uint64_t>;

/// Removes the regular files that pass `test`, and returns them.
template <typename Test>
std::vector<PlannedInput> take_out(std::vector<PlannedInput>& inputs, Test test) {
  std::vector<PlannedInput> removed;
  std::erase_if(inputs, [&](const PlannedInput& input) {
    const bool goes = input.fingerprint != 0 && test(input);
    if (goes) removed.push_back(input);
    return goes;
  });
  return removed;
}

std::string some_of(const std::vector<PlannedInput>& inputs) {
  return printable(inputs[0].path) +
         (inputs.size() > 1 ? " and " + count_of(inputs.size() - 1, "other") : "");
}

}  // namespace

void leave_out_own_outputs(std::vector<PlannedInput>& inputs, const std::vector<WrittenFile>& outputs,
                           Notes& notes) {
  std::set<std::uint64_t> written;
  for (const WrittenFile& output : outputs) written.insert(file_fingerprint(output.path));
  std::set<FileUse> read;
  for (const PlannedInput& input : inputs) read.emplace(input.reader, input.fingerprint);

  const std::vector<PlannedInput> removed = take_out(inputs, [&](const PlannedInput& input) {
    if (written.contains(input.fingerprint)) return input.is_found;
    const auto sources = read_output_mark(input.path);
    const auto is_read = [&](std::uint64_t source) {
      return source != 0 && read.contains({input.reader, source});
    };
    if (!sources || std::ranges::none_of(*sources, is_read)) return false;
    // An output that the user means as an input may hold other samples too, which must not be lost.
    if ((!input.is_found || partial::is_named_so(input.path)) && !std::ranges::all_of(*sources, is_read))
      throw RunError(
          printable(input.path) +
          " was made from some of the other inputs, which would count twice; leave it or those out");
    return true;
  });
  if (removed.empty()) return;
  for (const PlannedInput& output : removed) {
    if (!std::ranges::binary_search(inputs, output.reader, {}, &PlannedInput::reader))
      throw UsageError(printable(output.path) + " is an output, and no other input was found beside it");
  }
  notes.warn(fmt::format("left out {}: an output of these inputs is no further input", some_of(removed)));
}

void leave_out_repeats(std::vector<PlannedInput>& inputs, Notes& notes) {
  std::set<FileUse> seen;
  const std::vector<PlannedInput> removed = take_out(inputs, [&](const PlannedInput& input) {
    return !seen.emplace(input.reader, input.fingerprint).second;
  });
  if (!removed.empty())
    notes.warn(
        fmt::format("left out {}: a file that is named or linked twice is read once", some_of(removed)));
}

void refuse_overlapping_partials(const Report& report, bool has_pieces) {
  std::map<FileUse, const Report::Input*> seen;
  for (const Report::Input& input : report.inputs) {
    if (input.fingerprint == 0) continue;
    const std::size_t user = has_pieces ? input.reader : static_cast<std::size_t>(input.is_baseline);
    const Report::Input& first = *seen.try_emplace({user, input.fingerprint}, &input).first->second;
    if (first.partial == input.partial) continue;
    const auto where = [](const Report::Input& use) {
      return use.partial.empty() ? "an input itself" : "in " + printable(use.partial);
    };
    throw RunError(fmt::format("{} is {} and {}, so it would count twice; leave one of them out",
                               printable(input.name), where(first), where(input)));
  }
}

}  // namespace stackpipe
