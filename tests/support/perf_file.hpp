#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "readers/perf/data/file/format.hpp"

namespace stackpipe::test {

using Words = std::vector<std::uint64_t>;

std::string bytes_of_words(const Words& words);

/// Two numbers of 32 bits in one word.
constexpr std::uint64_t halves(std::uint64_t first, std::uint64_t second) { return first | second << 32; }

inline constexpr auto kernel_mark = static_cast<std::uint64_t>(-128);
inline constexpr auto user_mark = static_cast<std::uint64_t>(-512);

/// Builds a perf.data file. Each record has an identifier, a thread and a time, and each sample a period too.
class PerfFile {
 public:
  using Type = perf_data::RecordType;

  struct Who {
    std::uint32_t pid = 7;
    std::uint32_t tid = pid;
  };

  /// The events have the ids 1, 2 and so on. `fields` are those after the period.
  perf_data::Attributes& event(const std::string& name, std::uint64_t fields = perf_data::callchain_field);

  /// Each record is a microsecond after the one before, unless this is called.
  PerfFile& at(std::uint64_t time);

  PerfFile& name(Who who, const std::string& name);
  PerfFile& fork(Who parent, Who child);
  PerfFile& map(Who who, std::uint64_t start, std::uint64_t size, const std::string& path,
                std::uint64_t offset = 0, std::uint64_t inode = 0);
  PerfFile& map_kernel(std::uint64_t start, std::uint64_t size, const std::string& path);
  PerfFile& sample(Who who, const Words& chain, std::uint64_t id = 1, std::uint64_t period = 1000);
  PerfFile& sample_with(Who who, const std::string& fields, std::uint64_t id = 1,
                        std::uint64_t period = 1000);
  /// For an event with `ip_field`. The mode 1 is the kernel's.
  PerfFile& sample_at(std::uint64_t ip, std::uint16_t mode, const Words& chain, std::uint64_t id = 1);
  PerfFile& record(Type type, Who who, const std::string& body, std::uint16_t misc = 2);
  PerfFile& end_round();

  void build_id(const std::string& path, const std::string& id);
  void kernel_release(const std::string& release);
  void host_name(const std::string& name);
  void feature(unsigned number, const std::string& bytes) { features_[number] = bytes; }

  [[nodiscard]] std::string bytes() const;

  /// As perf leaves it when it is killed.
  [[nodiscard]] std::string unfinished_bytes() const;

  std::string data;

 private:
  std::vector<std::pair<std::string, perf_data::Attributes>> events_;
  std::map<unsigned, std::string> features_;
  std::uint64_t time_ = 1000;
};

/// A record without the fields that say where it is from.
std::string raw_record(PerfFile::Type type, const std::string& body, std::uint16_t misc = 0);

}  // namespace stackpipe::test
