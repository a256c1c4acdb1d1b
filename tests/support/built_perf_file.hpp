#pragma once

#include <fstream>

#include "tests/support/perf_file.hpp"
#include "tests/support/support.hpp"

namespace stackpipe::test {

/// A recording of the process 7, which has three functions in a perf map. `folder` is the symbol path.
class BuiltPerfFile : public testing::Test {
 protected:
  using Type = PerfFile::Type;

  static constexpr std::uint64_t run = 0x1010;
  static constexpr std::uint64_t work = 0x1110;
  static constexpr std::uint64_t nap = 0x1210;
  static constexpr std::uint64_t kernel = 0xFFFFFFFF81000000;

  BuiltPerfFile() {
    folder.write("perf-7.map", "1000 100 run\n1100 100 work\n0x1200 0x100 nap\n");
    folder.write("aarch64.elf", data("recordings/aarch64.elf"));
    file.name({}, "app").map({}, 0x1000, 0x1000, "//anon");
  }

  /// The fuzzer starts from these files.
  void TearDown() override {
    if (const char* const seeds = std::getenv("SEED_FOLDER"))  // NOLINT(concurrency-mt-unsafe)
      std::ofstream(
          fmt::format("{}/seed-{}", seeds, testing::UnitTest::GetInstance()->current_test_info()->name()))
          << file.bytes();
  }

  [[nodiscard]] Job job(const std::string& writer = "", const std::string& reader = "") const {
    return {file.bytes(),
            fmt::format("auto={{symbol_path: '{}', {}}}", folder.path(), reader),
            {},
            "folded={" + writer + "}"};
  }
  [[nodiscard]] std::string stacks(const std::string& metric = "samples") const {
    return convert(job("metric: " + metric)).output;
  }
  [[nodiscard]] std::string summary() const { return convert(job()).summary; }

  void switch_at(std::uint64_t time, std::uint16_t misc) {
    file.at(time).record(Type::context_switch, {}, "", misc);
  }

  /// Runs from 10 µs, sleeps from 12 to 20, is preempted from 21 to 24, and runs on.
  void add_switches(std::uint64_t id) {
    constexpr std::uint16_t out = 1 << 13;
    constexpr std::uint16_t preempted = 1 << 14;
    switch_at(10'000, 0);
    file.at(11'900).sample({}, {nap, run}, id, 1);
    switch_at(12'000, out);
    switch_at(20'000, 0);
    file.at(20'900).sample({}, {work, run}, id, 1);
    switch_at(21'000, out | preempted);
    switch_at(24'000, 0);
  }

  /// Maps `aarch64.elf` as if from this path. A copy is on the symbol path under its own name.
  void map_program(const std::string& path = "/none/aarch64.elf", std::uint64_t inode = 0,
                   PerfFile::Who who = {}) {
    file.map(who, 0x201000, 0x1000, path, 0, inode);
  }

  const Folder folder;
  PerfFile file;
};

}  // namespace stackpipe::test
