#include "readers/declared/line_values.hpp"

#include <fmt/core.h>

#include "core/text/units.hpp"
#include "readers/tracers/stack_counts.hpp"

namespace stackpipe::declared {
namespace {

std::optional<std::int64_t> id_in(std::string_view text) {
  return consume_prefix(text, "0x") ? parse_integer<std::int64_t>(text, 16)
                                    : parse_integer<std::int64_t>(text);
}

/// The bytes in a unit such as `KiB`, or in the bare `K` that many tools print.
std::optional<std::int64_t> bytes_in_any(std::string_view unit) {
  return unit.size() == 1 && contains("kKMGT", unit) ? bytes_in(std::string(unit) + 'B') : bytes_in(unit);
}

/// Splits a text such as `1,024.5 kB`. The number is not negative.
std::optional<Quantity> quantity_in(std::string_view text, DecimalMark mark) {
  const std::size_t digits = text.find_last_of("0123456789") + 1;
  const std::optional<Decimal> number = read_number(text.substr(0, digits)).under(mark);
  if (!number || number->billionths < 0) return std::nullopt;
  return Quantity{*number, trim(text.substr(digits))};
}

}  // namespace

LineValues::Line LineValues::read(std::string_view text) {
  // A tree's lines rarely repeat, so they are not cached.
  const Fingerprint key = grammar_.is_tree ? Fingerprint{} : Fingerprint::of(text);
  if (const Line* known = grammar_.is_tree ? nullptr : known_lines_.find(key)) return *known;
  Line line{classifier_.classify(text)};
  if (line.rule == nullptr) return line;
  if (line.rule->has_frame) {
    FrameParts frame{};
    add_to_frame(*line.rule, frame);
    line.frame = intern(frame);
  }
  if (line.rule->has_only_frame && !grammar_.is_tree) known_lines_.insert(key, line);
  return line;
}

void LineValues::add_to_frame(const Rule& rule, FrameParts& frame) const {
  for (const Rule::Group& group : rule.groups) {
    const std::string_view text = trim(classifier_.text_of(group));
    if (text.empty()) continue;
    if (group.field == Field::function) frame.name = text;
    if (group.field == Field::module) frame.module = text;
    if (group.field == Field::file) frame.file = text;
    if (group.field == Field::address) frame.address = text;
    if (group.field == Field::build_id) frame.build_id = text;
    if (group.field == Field::line) frame.line = parse_integer<std::uint32_t>(text).value_or(0);
  }
}

LineValues::Frame LineValues::intern(FrameParts frame) {
  if (frame.name.empty() && !frame.address.empty()) {
    std::string_view digits = frame.address;
    consume_prefix(digits, "0x");
    if (const auto address = parse_integer<std::uint64_t>(digits, 16); address && names_ != nullptr)
      return {.site = site_of(frame, *address)};
    frame.name = frame.address;
  }
  const std::uint64_t place = Fingerprint::of(frame.file, Fingerprint::of(frame.module, frame.line).low).low;
  return {known_frames_.get(Fingerprint::of(frame.name, place), [&] {
    std::string name = grammar_.strips_arguments ? tracers::function_of(frame.name) : std::string(frame.name);
    if (name.empty()) name = frame.module.empty() ? "[unknown]" : placeholder_name(frame.module, 0);
    frame.name = name;
    return symbols_.intern(frame);
  })};
}

std::uint32_t LineValues::site_of(const FrameParts& frame, std::uint64_t address) {
  const Binary binary{.path = std::string(frame.module),
                      .build_id = is_hex(frame.build_id) ? to_lower(frame.build_id) : "",
                      .recorded_at = names_->written_at};
  const auto [entry, is_new] = site_numbers_.try_emplace({address, binary.path, binary.build_id},
                                                         static_cast<std::uint32_t>(sites_.size() + 1));
  if (is_new) sites_.push_back({binary, address});
  limit_.check(sites_.size());
  return entry->second;
}

std::span<const FrameId> LineValues::frames_at(Site& site, bool is_return_address) {
  std::vector<FrameId>& frames = site.frames.at(is_return_address ? 1 : 0);
  if (!frames.empty()) return frames;
  const bool is_of_process =
      grammar_.has(Role::memory_map) || (site.binary.path.empty() && site.binary.build_id.empty());
  frames = is_of_process
               ? names_->map.frames_at(site.address, is_return_address, names_->frames)
               : names_->frames.at(site.binary, {.address = site.address - (is_return_address ? 1 : 0),
                                                 .build_id = site.binary.build_id});
  return frames;
}

LineValues::Frame LineValues::frame_with_details(std::string_view lines) {
  return known_details_.get(Fingerprint::of(lines), [&] {
    FrameParts frame{};
    while (!lines.empty()) {
      if (const Rule* rule = classifier_.classify(take_until(lines, '\n'))) add_to_frame(*rule, frame);
    }
    return intern(frame);
  });
}

std::size_t LineValues::indent_of(const Rule& rule, std::string_view text) const {
  const auto group = std::ranges::find(rule.groups, Field::indent, &Rule::Group::field);
  // Trees are often drawn with characters of several bytes.
  return group != rule.groups.end() ? character_count(classifier_.text_of(*group))
                                    : text.size() - trim_left(text).size();
}

std::optional<Value> LineValues::amount_in(std::string_view text, std::string_view unit, Batch& out) const {
  if (const auto whole = parse_integer<std::uint64_t>(text)) return Value::whole(*whole);
  const std::optional<Quantity> amount = quantity_in(text, grammar_.decimal_mark);
  if (!amount) return std::nullopt;
  if (amount->unit.empty()) return out.to_value(amount->number);
  const auto size_of = nanoseconds_in(unit) ? nanoseconds_in : bytes_in_any;
  const std::optional<std::int64_t> from = size_of(amount->unit);
  const std::optional<std::int64_t> to = size_of(unit);
  const auto whole = from && to ? scale_to_whole(amount->number, *from) : std::nullopt;
  return whole ? std::optional(Value::from_billionths(Int128{*whole} * billion / *to)) : std::nullopt;
}

std::optional<Time> LineValues::time_in(std::string_view text) const {
  if (contains(text, ":")) return read_clock_time(text);
  if (const std::optional<Decimal> number = read_number(text).under(grammar_.decimal_mark))
    return scale_to_whole(*number, grammar_.time_unit);
  const std::optional<Quantity> time = quantity_in(text, grammar_.decimal_mark);
  const auto unit = time ? nanoseconds_in(time->unit) : std::nullopt;
  return unit ? scale_to_whole(time->number, *unit) : std::nullopt;
}

bool LineValues::set_fact(const Rule::Group& group, std::string_view text, Facts& facts, Batch& out) const {
  switch (group.field) {
    case Field::thread:
      facts.thread = text;
      return true;
    case Field::pid:
    case Field::tid:
      return ((group.field == Field::pid ? facts.pid : facts.tid) = id_in(text).value_or(unknown_id)) !=
             unknown_id;
    case Field::time:
      return (facts.time = time_in(text)).has_value();
    case Field::count:
    case Field::weight:
      facts.amounts.resize(grammar_.metrics.size());
      return (facts.amounts[group.metric] = amount_in(text, grammar_.metrics[group.metric].unit, out))
          .has_value();
    case Field::label: {
      const std::string_view key = std::string_view(group.name).substr(label_prefix.size());
      std::erase_if(facts.labels, [&](const auto& label) { return label.first == key; });
      facts.labels.emplace_back(key, text);
      return true;
    }
    default:
      return true;
  }
}

std::string LineValues::add_facts(const Rule& rule, Facts& facts, Batch& out) const {
  if (rule.has_only_frame) return {};
  for (const Rule::Group& group : rule.groups) {
    const std::string_view text = is_of_frame(group.field) ? "" : trim(classifier_.text_of(group));
    if (!text.empty() && !set_fact(group, text, facts, out))
      return fmt::format("{} is no valid {}", in_quotes(text), group.name);
  }
  return {};
}

Record LineValues::record_for(const Facts& facts) {
  const std::uint64_t ids =
      static_cast<std::uint64_t>(facts.pid) * 0x9e3779b97f4a7c15 + static_cast<std::uint64_t>(facts.tid);
  const ThreadId thread = known_threads_.get(Fingerprint::of(facts.thread, ids), [&] {
    return symbols_.intern(ThreadText{.pid = facts.pid, .tid = facts.tid, .name = facts.thread});
  });
  return {.time = facts.time.value_or(0),
          .thread = thread,
          .labels = facts.labels.empty() ? LabelsId::none : symbols_.intern(facts.labels)};
}

}  // namespace stackpipe::declared
