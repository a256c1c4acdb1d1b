#include "core/component/batch.hpp"

#include <fmt/core.h>

#include <utility>

namespace stackpipe {
namespace {

/// Whether a line is a title, a sentence or a rule: it has no number, field separator or indentation.
bool is_prose(std::string_view line) {
  line = trim_right(line);
  const bool is_ruled = line.find_first_not_of("-=*_") == npos;
  if (line.empty() || is_blank(line.front()) || !(is_ruled || contains(line, " "))) return false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const bool is_comma_in_sentence = line.substr(i).starts_with(", ");
    if (!is_letter(line[i]) && !is_comma_in_sentence && !contains(" .:!?'()-=*_>", line.substr(i, 1)))
      return false;
  }
  return true;
}

}  // namespace

void Batch::add(const Record& record, std::span<const FrameId> frames, std::span<const Value> values) {
  frames_.insert(frames_.end(), frames.begin(), frames.end());
  for (const Value value : values) values_.push_back(value);
  entries_.push_back({record, Fingerprint::of(bytes_of(frames)), static_cast<std::uint32_t>(frames_.size()),
                      static_cast<std::uint32_t>(values_.size())});
  drain_if_large();
}

void Batch::add(const Record& record, const std::shared_ptr<CallTree>& tree, NodeId node,
                std::span<const Value> values) {
  if (node == NodeId::root) return add(record, {}, values);
  if (!tree_) tree_ = tree;
  for (const Value value : values) values_.push_back(value);
  Entry& entry = entries_.emplace_back();
  entry.record = record;
  entry.frames_end = static_cast<std::uint32_t>(frames_.size());
  entry.values_end = static_cast<std::uint32_t>(values_.size());
  entry.node = node;
  drain_if_large();
}

void Batch::add(const CallEvent& event) {
  calls_.push_back(event);
  drain_if_large();
}

void Batch::skip(std::uint64_t line, std::string_view cause, std::string_view text) {
  ++skipped_;
  // A record that spans lines is judged at its end, so skips do not always come in order.
  const auto later = std::ranges::upper_bound(first_skipped_, line, {}, &SkippedLine::line);
  if (later != first_skipped_.end() || first_skipped_.size() < skips_shown) {
    text = trim(text);
    std::string complaint = text.empty() ? std::string(cause) : fmt::format("{}: {}", cause, in_quotes(text));
    first_skipped_.insert(later, {line, std::move(complaint)});
    if (first_skipped_.size() > skips_shown) first_skipped_.pop_back();
  }
  drain_if_large();
}

void Batch::skip(const Lines& lines, std::size_t index, std::string_view cause) {
  if (lines.may_be_cut(index)) {
    cut_off(index, lines[index]);
  } else {
    if (is_prose(lines[index])) ++skipped_prose_;
    skip(index, cause, lines[index]);
  }
}

void Batch::cut_off(std::uint64_t line, std::string_view text) {
  if (!std::exchange(is_cut_off_, true)) skip(line, "the last record is cut off", text);
}

Value Batch::to_value(const Decimal& number) {
  if (number.rounded) tally({core_counter("rounded")});
  return Value::from_billionths(number.billionths);
}

void Batch::clear() {
  entries_.clear();
  calls_.clear();
  frames_.clear();
  values_.clear();
  lines_ = 0;
  found_total_ = {};
  skipped_ = 0;
  skipped_prose_ = 0;
  is_cut_off_ = false;
  first_skipped_.clear();
  tallies_.clear();
}

std::span<const FrameId> Batch::frames(std::size_t entry) const {
  const std::size_t start = entry == 0 ? 0 : entries_[entry - 1].frames_end;
  return {frames_.data() + start, entries_[entry].frames_end - start};
}

std::span<const Value> Batch::values(std::size_t entry) const {
  const std::size_t start = entry == 0 ? 0 : entries_[entry - 1].values_end;
  return {values_.data() + start, entries_[entry].values_end - start};
}

void Batch::drain_if_large() {
  if (!drain_ || (entries_.size() + calls_.size() + skipped_ < 4096 && frames_.size() < (1U << 18))) return;
  drain_(*this);
  clear();
}

}  // namespace stackpipe
