#pragma once

#include <map>
#include <protozero/pbf_builder.hpp>

#include "core/model/interned.hpp"
#include "core/model/profile_tables.hpp"
#include "readers/pprof/fields.hpp"
#include "writers/shared/function_names.hpp"

namespace stackpipe::pprof {

template <typename Fields>
using Builder = protozero::pbf_builder<Fields>;

/// Numbers a profile's texts, mappings, functions and locations as they are first used, and encodes them.
class TableBuilder {
 public:
  explicit TableBuilder(const ProfileTables& profile)
      : profile_(profile), functions_(profile.symbols, Granularity::function) {}

  std::int64_t text(std::string_view value) { return index_of(texts_.intern(value)); }

  /// Sets `locations` to a stack's ids, innermost first. A frame and those inlined in it are one location.
  void locate(std::span<const FrameId> frames, std::vector<std::uint64_t>& locations);

  /// Returns all the tables, encoded as fields of a Profile message.
  std::string finish();

 private:
  enum class Group : std::uint32_t {};

  /// A module and where it was loaded. The Location's address is always 0.
  using MappingKey = std::pair<std::string_view, Location>;
  struct Mapping {
    std::uint64_t id;
    bool is_symbolized = true;
  };

  std::uint64_t location_of(std::span<const FrameId> frames);
  std::uint64_t function_of(FrameId frame);
  std::uint64_t mapping_of(const FrameText& frame, Location location);

  const ProfileTables& profile_;
  std::string encoded_;
  InternedTexts<TextId> texts_;
  PrefixTree<Group, FrameId> groups_;
  IdMap<Group, std::uint64_t> locations_;
  std::uint64_t location_count_ = 0;
  FunctionNames functions_;
  std::vector<MappingKey> mapping_order_;
  std::map<MappingKey, Mapping> mappings_;
};

}  // namespace stackpipe::pprof
