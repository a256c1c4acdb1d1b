#include "core/report/report.hpp"

#include <fmt/core.h>

#include "core/text/hash.hpp"
#include "core/text/numbers.hpp"

namespace stackpipe {

bool Report::Input::is_whole() const {
  return std::ranges::all_of(range_edges, [](const auto& edge) {
    return (edge.first == 0 || edge.first == UINT64_MAX) && std::abs(edge.second) == 1;
  });
}

std::string describe_place(const std::string& input, std::uint64_t line, bool is_offset) {
  return printable(input) + (is_offset ? " at byte " : ":") + std::to_string(line);
}

std::string Report::Skip::in_words() const {
  return describe_place(input, line, is_offset) + (complaint.empty() ? "" : ": " + complaint);
}

std::uint64_t Report::skipped() const {
  std::uint64_t lines = 0;
  for (const Input& input : inputs) lines += input.skipped;
  return lines;
}

std::uint64_t Report::threads() const {
  std::uint64_t count = 0;
  for (const Input& input : inputs) count += input.is_baseline ? 0 : input.threads;
  return count;
}

void Report::add_input(Input input) {
  const auto is_same_file = [&](const Input& other) {
    return other.is_piece && other.reader == input.reader &&
           (input.fingerprint != 0 ? other.fingerprint == input.fingerprint : other.name == input.name);
  };
  const auto earlier =
      input.is_piece ? std::find_if(inputs.rbegin(), inputs.rend(), is_same_file) : inputs.rend();
  if (!input.is_piece) input.thread_keys.clear();
  if (earlier == inputs.rend()) return inputs.push_back(std::move(input));
  earlier->samples += input.samples;
  earlier->records += input.records;
  earlier->lines += input.lines;
  earlier->skipped += input.skipped;
  earlier->skipped_prose += input.skipped_prose;
  earlier->is_cut = earlier->is_cut || input.is_cut;
  earlier->thread_keys.merge(input.thread_keys);
  earlier->threads = earlier->thread_keys.size();
  for (const auto& [offset, change] : input.range_edges) {
    if ((earlier->range_edges[offset] += change) == 0) earlier->range_edges.erase(offset);
  }
}

void Report::add_tally(const Tally& tally, std::uint64_t count) {
  // A tally may quote the input, so the number of distinct tallies must be capped.
  constexpr std::size_t most_kinds = 50;
  if (tallies.size() < most_kinds || tallies.contains(tally) ||
      tally.kind() >= Counter::Kind::negative_values) {
    tallies[tally] += count;
  } else if (tally.noun().empty()) {
    tallies[{core_counter("plugin.warning"), "there are still other warnings"}] += count;
  } else {
    const bool is_left_out = tally.kind() == Counter::Kind::left_out;
    tallies[{is_left_out ? core_counter("more_left_out") : core_counter("more_warnings"), tally.noun()}] +=
        count;
  }
}

void Report::absorb(const Report& earlier, const Input& partial) {
  for (Input input : earlier.inputs) {
    input.reader = partial.reader;
    input.is_baseline = partial.is_baseline;
    input.run = nested_run(partial.run, input.run);
    input.partial = partial.name;
    add_input(std::move(input));
  }
  for (const Unreadable& input : earlier.unreadable) unreadable.emplace_back(input).reader = partial.reader;
  for (const Skip& skip : earlier.first_skipped) {
    if (first_skipped.size() < Batch::skips_shown) first_skipped.push_back(skip);
  }
  for (const auto& [tally, count] : earlier.tallies) add_tally(tally, count);
  notes.add_all(earlier.notes);
}

std::string Report::damage() const {
  for (const Input& input : inputs) {
    if (input.is_cut) return printable(input.name) + " is cut off";
    if (input.skipped > input.skipped_prose)
      return fmt::format("{} has {}", printable(input.name),
                         count_of(input.skipped - input.skipped_prose, "skipped record"));
  }
  for (const auto& [tally, count] : tallies) {
    if (tally.kind() >= Counter::Kind::perhaps_cut)
      return tally.kind() == Counter::Kind::cut ? "an input is cut off" : "an input may be cut off";
  }
  return {};
}

std::uint64_t nested_run(std::uint64_t outer, std::uint64_t inner) {
  return outer == 0 ? inner : Hash{}(std::array{outer, inner});
}

}  // namespace stackpipe
