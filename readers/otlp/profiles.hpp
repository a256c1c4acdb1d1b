#pragma once

#include "readers/otlp/dictionary.hpp"

namespace stackpipe::otlp {

/// A Sample message: one stack and set of attributes, with its observations.
struct Observations {
  std::uint64_t stack = 0;
  std::uint64_t link = 0;
  std::vector<std::uint64_t> attributes;
  std::vector<std::int64_t> values;
  std::vector<Time> times;

  /// Reads a message in place of the last one. It refuses those of earlier layouts, whose fields have other
  /// numbers.
  void read(std::string_view message, const Dictionary& dictionary);

  [[nodiscard]] std::size_t size() const { return std::max(values.size(), times.size()); }
};

/// Profiles of one scope that have the same samples and differ only in their values, as those made from one
/// pprof profile do.
struct ProfileGroup {
  struct Column {
    Metric metric;
    std::int64_t scale = 1;  ///< Converts a value to the metric's unit.
    std::vector<std::string_view> samples{};
    std::uint64_t order = 0;  ///< Its place among the sample types of the original profile.
  };

  std::vector<Column> columns{};
  Labels labels{};  ///< Of the resource and the profile.
  PeriodType period{};
  Time start = 0;
  Time duration = 0;
  bool has_timed_samples = false;
  bool has_untimed_samples = false;
};

/// One ProfilesData message. It points into the message's bytes.
struct Document {
  Document(std::string_view bytes, Symbols& symbols, AddressFrames& addresses);

  Dictionary dictionary;
  std::vector<ProfileGroup> groups;
  Labels notes;  ///< The attributes of its scopes.
};

/// Cuts protobuf into its ProfilesData messages. A collector's file has the length before each.
std::vector<std::string_view> split_messages(std::string_view bytes);

/// Whether bytes, which may end anywhere, start as such a file does, in any layout.
bool starts_as_protobuf(std::string_view start);

}  // namespace stackpipe::otlp
