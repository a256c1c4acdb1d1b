#include "writers/pprof/tables.hpp"

#include "core/text/strings.hpp"

namespace stackpipe::pprof {

std::int64_t TableBuilder::text(std::string_view value) {
  if (const auto found = text_numbers_.find(value); found != text_numbers_.end()) return found->second;
  const std::int64_t number = std::ssize(texts_);
  return text_numbers_[texts_.emplace_back(value)] = number;
}

void TableBuilder::locate(std::span<const FrameId> frames, std::vector<std::uint64_t>& locations) {
  locations.clear();
  while (!frames.empty()) {
    std::size_t start = frames.size() - 1;
    while (start > 0 && profile_.symbols.frame(frames[start]).inlined) --start;
    locations.push_back(location_of(frames.subspan(start)));
    frames = frames.first(start);
  }
}

std::string TableBuilder::finish() {
  // pprof takes the first mapping as the program, and names the profile after it.
  std::stable_partition(modules_.begin(), modules_.end(), [](std::string_view module) {
    return !module.starts_with('[') && !contains(module, ".so") && !module.ends_with(".map");
  });
  Builder<ProfileField> profile(encoded_);
  for (const std::string_view module : modules_) {
    Builder<MappingField> mapping(profile, ProfileField::mapping);
    mapping.add_uint64(MappingField::id, mappings_[module]);
    mapping.add_int64(MappingField::filename, text(module));
    // Or pprof would look for the binary, to name addresses that are not there.
    for (const MappingField flag : {MappingField::has_functions, MappingField::has_filenames,
                                    MappingField::has_line_numbers, MappingField::has_inline_frames})
      mapping.add_bool(flag, true);
  }
  for (const std::string& value : texts_) profile.add_string(ProfileField::string_table, value);
  return std::move(encoded_);
}

std::uint64_t TableBuilder::location_of(std::span<const FrameId> frames) {
  std::uint64_t& id = locations_[groups_.extend(Group{}, frames)];
  if (id != 0) return id;
  id = ++location_count_;
  std::string message;
  Builder<LocationField> location(message);
  location.add_uint64(LocationField::id, id);
  if (const std::string_view module = profile_.symbols.frame(frames[0]).module; !module.empty())
    location.add_uint64(LocationField::mapping_id, mapping_of(module));
  for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame) {
    const FrameText described = profile_.symbols.frame(*frame);
    Builder<LineField> line(location, LocationField::line);
    line.add_uint64(LineField::function_id, function_of(described));
    if (described.line != 0) line.add_int64(LineField::line, described.line);
  }
  Builder<ProfileField>(encoded_).add_message(ProfileField::location, message);
  return id;
}

std::uint64_t TableBuilder::function_of(const FrameText& frame) {
  const std::int64_t name = text(frame.name);
  const std::int64_t file = text(frame.file);
  const auto [entry, is_new] = functions_.try_emplace({name, file}, functions_.size() + 1);
  if (!is_new) return entry->second;
  Builder<ProfileField> profile(encoded_);
  Builder<FunctionField> function(profile, ProfileField::function);
  function.add_uint64(FunctionField::id, entry->second);
  function.add_int64(FunctionField::name, name);
  // pprof cuts all in brackets from a name that equals its system name, which would mangle C++ and Python's.
  if (frame.name.find_first_of(":<>[] ") == npos) function.add_int64(FunctionField::system_name, name);
  if (file != 0) function.add_int64(FunctionField::filename, file);
  return entry->second;
}

std::uint64_t TableBuilder::mapping_of(std::string_view module) {
  const auto [entry, is_new] = mappings_.try_emplace(module, mappings_.size() + 1);
  if (is_new) modules_.push_back(module);
  return entry->second;
}

}  // namespace stackpipe::pprof
