#include "readers/pprof/binary_tables.hpp"

#include <fmt/core.h>

#include <boost/container/small_vector.hpp>

#include "core/text/strings.hpp"
#include "readers/pprof/fields.hpp"
#include "readers/pprof/report_text.hpp"
#include "readers/shared/protobuf.hpp"
#include "symbolizer/demangle.hpp"

namespace stackpipe::pprof {
namespace {

/// Scrambles large ids: they can be addresses with equal low bits, and the maps hash by identity.
std::uint64_t key_of(std::uint64_t id) {
  return id < (1U << 24) ? id : (id ^ id >> 29) * 0x9E3779B97F4A7C15 >> 1 | std::uint64_t{1} << 63;
}

/// The name that pprof matches `drop_frames` against: no leading dot, and cut at the first argument list.
std::string_view name_for_dropping(std::string_view name) {
  consume_prefix(name, ".");
  std::size_t open = name.find('(');
  while (open != npos &&
         (name.substr(open).starts_with("(anonymous namespace)") ||
          (name.substr(0, open).ends_with("operator") && name.substr(open).starts_with("()"))))
    open = name.find('(', open + 1);
  return name.substr(0, open);
}

bool has_lines(std::string_view location) {
  for (Message<LocationField> fields(location); fields.next();) {
    if (fields.field() == LocationField::line) return true;
  }
  return false;
}

std::uint32_t line_number(std::uint64_t number) {
  return number <= UINT32_MAX ? static_cast<std::uint32_t>(number) : 0;
}

Pattern whole_match(std::string_view expression) {
  Pattern pattern(fmt::format("^({})$", expression));
  if (!pattern.fault().empty())
    throw Damage("its drop_frames or keep_frames is no valid pattern: " + pattern.fault());
  return pattern;
}

std::uint64_t id_of(std::string_view message) {
  for (Message<LocationField> fields(message); fields.next();) {
    if (fields.field() == LocationField::id) return fields.number();
  }
  return 0;
}

}  // namespace

Tables::Tables(std::string_view bytes, const OpenRequest& request)
    : addresses(request), symbols_(request.symbols) {
  std::vector<Numbers<3>> types;
  std::vector<std::uint64_t> comments;
  Numbers<static_cast<std::size_t>(ProfileField::doc_url)> plain("");
  Numbers<3> period_type("");
  std::string_view first_mapping;
  for (Message<ProfileField> profile(bytes); profile.next();) {
    switch (profile.field()) {
      case ProfileField::sample_type:
        types.emplace_back(profile.bytes());
        break;
      case ProfileField::mapping: {
        const std::string_view message = profile.bytes();
        mappings_[key_of(Numbers<2>(message)[MappingField::id])] = message;
        if (first_mapping.empty()) first_mapping = message;
        break;
      }
      case ProfileField::location: {
        const std::string_view message = profile.bytes();
        if (!locations_.try_emplace(key_of(id_of(message)), Entry{message}).second)
          throw Damage("two locations have one id");
        keeps_addresses_ = keeps_addresses_ || !has_lines(message);
        break;
      }
      case ProfileField::function: {
        const std::string_view message = profile.bytes();
        if (!functions_.try_emplace(key_of(id_of(message)), message).second)
          throw Damage("two functions have one id");
        break;
      }
      case ProfileField::string_table:
        strings_.push_back(profile.bytes());
        break;
      case ProfileField::period_type:
        period_type = Numbers<3>(profile.bytes());
        break;
      case ProfileField::comment:
        profile.numbers([&](std::uint64_t index) { comments.push_back(index); });
        break;
      case ProfileField::drop_frames:
      case ProfileField::keep_frames:
      case ProfileField::time_nanos:
      case ProfileField::duration_nanos:
      case ProfileField::period:
      case ProfileField::default_sample_type:
        plain.values.at(static_cast<std::size_t>(profile.field())) = profile.number();
        break;
      default:
        break;
    }
  }
  if (strings_.empty() || !strings_[0].empty()) throw Damage("its table of texts is missing");
  for (const Numbers<3>& type : types)
    sample_types.emplace_back(text(type[ValueTypeField::type]), text(type[ValueTypeField::unit]));
  default_type = text(plain[ProfileField::default_sample_type]);
  period_name = text(period_type[ValueTypeField::type]);
  period_unit = text(period_type[ValueTypeField::unit]);
  period = plain[ProfileField::period];
  recorded_at = std::max<Time>(0, static_cast<Time>(plain[ProfileField::time_nanos]));
  duration = std::max<Time>(0, static_cast<Time>(plain[ProfileField::duration_nanos]));
  for (const std::uint64_t comment : comments) {
    is_incomplete = is_incomplete || text(comment) == incomplete_note;
    is_own = is_own || text(comment).starts_with(own_comment);
    has_estimated_stacks = has_estimated_stacks || text(comment).starts_with("Stacks are estimates");
  }
  // Our own profiles have their mappings in the order of first use.
  if (!is_own && !first_mapping.empty())
    program = base_name(text(Numbers<6>(first_mapping)[MappingField::filename]));
  if (plain[ProfileField::drop_frames] != 0) drop_ = whole_match(text(plain[ProfileField::drop_frames]));
  if (plain[ProfileField::keep_frames] != 0) keep_ = whole_match(text(plain[ProfileField::keep_frames]));
}

std::string_view Tables::text(std::uint64_t index) const {
  if (index >= strings_.size())
    throw Damage(fmt::format("it refers to text {} of {}", index, strings_.size()));
  return strings_[index];
}

std::span<const FrameId> Tables::frames_at(std::uint64_t location) {
  const auto found = locations_.find(key_of(location));
  if (found == locations_.end()) return {};
  if (found->second.frames == 0) name_frames(found.value());
  return {frames_.data() + found->second.first_frame, found->second.frames};
}

std::size_t Tables::kept_depth(std::span<const FrameId> frames) {
  if (!drop_) return frames.size();
  // As in pprof, matching frames at the root of a stack are kept.
  const auto is_dropped = [&](FrameId frame) { return is_dropped_[frame] != 0; };
  return static_cast<std::size_t>(
      std::find_if(std::find_if_not(frames.begin(), frames.end(), is_dropped), frames.end(), is_dropped) -
      frames.begin());
}

void Tables::name_frames(Entry& location) {
  Numbers<7> mapping("");
  std::uint64_t address = 0;
  boost::container::small_vector<Numbers<3>, 8> lines;
  for (Message<LocationField> fields(location.message); fields.next();) {
    if (fields.field() == LocationField::address) address = fields.number();
    if (fields.field() == LocationField::line) lines.emplace_back(fields.bytes());
    if (fields.field() != LocationField::mapping_id) continue;
    if (const auto found = mappings_.find(key_of(fields.number())); found != mappings_.end())
      mapping = Numbers<7>(found->second);
  }
  const std::string_view module = text(mapping[MappingField::filename]);
  const Location place{address, mapping[MappingField::memory_start], mapping[MappingField::memory_limit],
                       mapping[MappingField::file_offset], text(mapping[MappingField::build_id])};
  const LocationId at = keeps_addresses_ ? symbols_.intern(place) : LocationId::none;
  const std::size_t first = frames_.size();
  for (auto line = lines.rbegin(); line != lines.rend(); ++line) {
    const std::uint64_t id = (*line)[LineField::function_id];
    const auto found = functions_.find(key_of(id));
    if (found == functions_.end() && id != 0)
      throw Damage(fmt::format("a location is in function {}, which is not listed", id));
    const Numbers<6> function(id != 0 ? found->second : "");
    std::string_view name = text(function[FunctionField::name]);
    if (name.empty()) name = text(function[FunctionField::system_name]);
    if (name.empty()) continue;
    const std::string plain = is_own ? std::string(name) : shown_name(name);

    add_frame(symbols_.intern(FrameText{.name = plain,
                                        .module = module,
                                        .file = text(function[FunctionField::filename]),
                                        .line = line_number((*line)[LineField::line]),
                                        .inlined = frames_.size() > first,
                                        .start_line = line_number(function[FunctionField::start_line]),
                                        .location = at}));
  }
  if (frames_.size() > first) {
    addresses.count_named();
  } else {
    for (const FrameId frame : addresses.at({std::string(module), to_lower(place.build_id)}, place))
      add_frame(frame);
  }
  location.first_frame = static_cast<std::uint32_t>(first);
  location.frames = static_cast<std::uint32_t>(frames_.size() - first);
}

void Tables::add_frame(FrameId frame) {
  frames_.push_back(frame);
  if (!drop_) return;
  // The patterns are written for demangled names, because pprof demangles before it matches.
  const std::string plain = demangle(symbols_.name_while_reading(frame));
  const std::string_view name = name_for_dropping(plain);
  is_dropped_[frames_.back()] = static_cast<char>(drop_->matches(name) && !(keep_ && keep_->matches(name)));
}

}  // namespace stackpipe::pprof
