#include "writers/pprof/tables.hpp"

#include "core/text/strings.hpp"

namespace stackpipe::pprof {
namespace {

bool is_bare_address(const FrameText& frame) {
  return frame.unsymbolized && frame.location != LocationId::none;
}

}  // namespace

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
  std::stable_partition(mapping_order_.begin(), mapping_order_.end(), [](const MappingKey& key) {
    const std::string_view module = key.first;
    return !module.starts_with('[') && !contains(module, ".so") && !module.ends_with(".map");
  });
  Builder<ProfileField> profile(encoded_);
  for (const MappingKey& key : mapping_order_) {
    const auto& [module, place] = key;
    Builder<MappingField> mapping(profile, ProfileField::mapping);
    mapping.add_uint64(MappingField::id, mappings_.at(key).id);
    if (place.mapping_start != 0) mapping.add_uint64(MappingField::memory_start, place.mapping_start);
    if (place.mapping_limit != 0) mapping.add_uint64(MappingField::memory_limit, place.mapping_limit);
    if (place.file_offset != 0) mapping.add_uint64(MappingField::file_offset, place.file_offset);
    mapping.add_int64(MappingField::filename, text(module));
    if (!place.build_id.empty()) mapping.add_int64(MappingField::build_id, text(place.build_id));
    if (!mappings_.at(key).is_symbolized) continue;
    // Without these flags, pprof looks for the binary to symbolize it.
    for (const MappingField flag : {MappingField::has_functions, MappingField::has_filenames,
                                    MappingField::has_line_numbers, MappingField::has_inline_frames})
      mapping.add_bool(flag, true);
  }
  for (std::size_t i = 0; i < texts_.size(); ++i)
    profile.add_string(ProfileField::string_table, texts_[id_at<TextId>(i)].data(),
                       texts_[id_at<TextId>(i)].size());
  return std::move(encoded_);
}

std::uint64_t TableBuilder::location_of(std::span<const FrameId> frames) {
  std::uint64_t& id = locations_[groups_.extend(Group{}, frames)];
  if (id != 0) return id;
  id = ++location_count_;
  std::string message;
  Builder<LocationField> location(message);
  location.add_uint64(LocationField::id, id);
  const FrameText outermost = profile_.symbols.frame(frames[0]);
  const Location place = profile_.symbols.location(outermost.location);
  if (!outermost.module.empty() || place.mapping_limit != 0 || !place.build_id.empty())
    location.add_uint64(LocationField::mapping_id, mapping_of(outermost, place));
  if (place.address != 0) location.add_uint64(LocationField::address, place.address);
  for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame) {
    const FrameText described = profile_.symbols.frame(*frame);
    if (is_bare_address(described)) continue;
    Builder<LineField> line(location, LocationField::line);
    line.add_uint64(LineField::function_id, function_of(*frame));
    if (described.line != 0) line.add_int64(LineField::line, described.line);
  }
  Builder<ProfileField>(encoded_).add_message(ProfileField::location, message);
  return id;
}

std::uint64_t TableBuilder::function_of(FrameId frame) {
  const std::size_t known = functions_.size();
  const FunctionId found = functions_.of(frame);
  const std::uint64_t id = index_of(found) + 1;
  if (id <= known) return id;
  const FunctionName& described = functions_[found];
  const std::int64_t name = text(described.name);
  const std::int64_t file = text(described.file);
  Builder<ProfileField> profile(encoded_);
  Builder<FunctionField> function(profile, ProfileField::function);
  function.add_uint64(FunctionField::id, id);
  function.add_int64(FunctionField::name, name);
  // pprof strips bracketed text from a name that equals its system name, which mangles C++ and Python names.
  if (described.name.find_first_of(":<>[] ") == npos) function.add_int64(FunctionField::system_name, name);
  if (file != 0) function.add_int64(FunctionField::filename, file);
  if (described.line != 0) function.add_int64(FunctionField::start_line, described.line);
  return id;
}

std::uint64_t TableBuilder::mapping_of(const FrameText& frame, Location location) {
  location.address = 0;
  const auto [entry, is_new] = mappings_.try_emplace({frame.module, location}, Mapping{mappings_.size() + 1});
  if (is_new) mapping_order_.push_back(entry->first);
  if (is_bare_address(frame)) entry->second.is_symbolized = false;
  return entry->second.id;
}

}  // namespace stackpipe::pprof
