// What no stored recording has, in a chunk that is built here.
#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

class BuiltJfr : public testing::Test {
 protected:
  enum TypeId {
    number = 2,
    text,
    thread,
    java_class,
    method,
    frame,
    stack,
    sample,
    samples_lost,
    data_loss,
    malloc_event,
    free_event,
    undeclared
  };

  struct Field {
    std::string name;
    TypeId type = number;
    std::string attribute = "";
  };

  BuiltJfr() {
    declare(number, "long", {});
    declare(text, "java.lang.String", {});
    declare(thread, "java.lang.Thread",
            {{"osName", text}, {"osThreadId"}, {"javaName", text}, {"javaThreadId"}});
    declare(java_class, "java.lang.Class", {{"name", text}});
    declare(method, "jdk.types.Method", {{"type", java_class, "constantPool"}, {"name", text}});
    declare(frame, "jdk.types.StackFrame", {{"method", method, "constantPool"}});
    declare(stack, "jdk.types.StackTrace", {{"frames", frame, "dimension"}});
    declare(
        sample, "jdk.ExecutionSample",
        {{"startTime"}, {"sampledThread", thread, "constantPool"}, {"stackTrace", stack, "constantPool"}});
    declare(samples_lost, "jdk.CPUTimeSamplesLost", {{"startTime"}, {"lostSamples"}});
    declare(data_loss, "jdk.DataLoss", {{"startTime"}, {"amount"}, {"total"}});
    declare(malloc_event, "profiler.Malloc",
            {{"startTime"},
             {"eventThread", thread, "constantPool"},
             {"stackTrace", stack, "constantPool"},
             {"address"},
             {"size"}});
    declare(free_event, "profiler.Free", {{"startTime"}, {"address"}});
  }

  /// Each is below 128, and so takes one byte.
  static std::string numbers(std::initializer_list<int> values) { return {values.begin(), values.end()}; }
  static std::string utf8(const std::string& value) {
    return numbers({3, static_cast<int>(value.size())}) + value;
  }
  static std::string event(const std::string& body) {
    const int size = static_cast<int>(body.size()) + 2;
    return numbers({size % 128 + 128, size / 128}) + body;
  }

  /// The Java thread 9 and the system's thread 9 each have a sample in a function without a class.
  [[nodiscard]] std::string file(const std::string& more_events = "") {
    const std::string tree =
        numbers({index_of("root"), 0, 1, index_of("metadata"), 0, class_count_}) + classes_;
    std::string strings;
    for (const std::string& each : strings_) strings += utf8(each);
    const std::string metadata =
        event(numbers({0, 0, 0, 1, static_cast<int>(strings_.size())}) + strings + tree);
    const std::string constants =
        event(numbers({1, 0, 0, 0, 0, 4, thread, 2, 1}) + utf8("worker") + numbers({70}) + utf8("worker") +
              numbers({9, 2}) + utf8("worker") + numbers({9, 0, 0, java_class, 1, 1}) + utf8("") +
              numbers({method, 1, 1, 1}) + utf8("do_syscall_64") + numbers({stack, 1, 1, 1, 1}));
    const std::string body = metadata + constants + event(numbers({sample, 1, 2, 1})) + more_events +
                             event(numbers({sample, 2, 1, 1}));
    std::string header("FLR\0\0\2\0\0", 8);
    for (const std::uint64_t value : std::initializer_list<std::uint64_t>{
             68 + body.size(), 68 + metadata.size(), 68, 0, 1000, 0, 1'000'000'000}) {
      for (int shift = 56; shift >= 0; shift -= 8) header += static_cast<char>(value >> shift);
    }
    return header + numbers({0, 0, 0, 1}) + body;
  }

 private:
  int index_of(const std::string& value) {
    if (std::ranges::count(strings_, value) == 0) strings_.push_back(value);
    return static_cast<int>(std::ranges::find(strings_, value) - strings_.begin());
  }

  void declare(TypeId id, const std::string& name, const std::vector<Field>& fields) {
    ++class_count_;
    classes_ += numbers({index_of("class"), 2, index_of("name"), index_of(name), index_of("id"),
                         index_of(std::to_string(id)), static_cast<int>(fields.size())});
    for (const Field& field : fields) {
      classes_ += numbers({index_of("field"), 3, index_of("name"), index_of(field.name), index_of("class"),
                           index_of(std::to_string(field.type)), index_of(field.attribute),
                           index_of(field.attribute == "dimension" ? "1" : "true"), 0});
    }
  }

  std::vector<std::string> strings_;
  std::string classes_;
  int class_count_ = 0;
};

TEST_F(BuiltJfr, KeepsAJavaThreadApartFromTheSystemsThreadOfThatId) {
  EXPECT_THAT(fold(file(), "auto", "samples"),
              AllOf(HasSubstr(R"("tid":9})"), HasSubstr(R"("tid":1000000009})")));
}

TEST_F(BuiltJfr, GivesAFunctionWithoutAClassNoDot) { EXPECT_EQ(fold(file()), "worker;do_syscall_64 2\n"); }

TEST_F(BuiltJfr, ReportsWhatTheJvmLost) {
  EXPECT_THAT(
      convert({file(event(numbers({samples_lost, 1, 12})) + event(numbers({data_loss, 1, 90, 90})))}).summary,
      AllOf(HasSubstr("12 samples of CPU time lost"), HasSubstr("90 bytes of events lost")));
}

TEST_F(BuiltJfr, LeaksAreTheMallocsThatNoFreeFollowsInTime) {
  const auto taken = [](int time, int address, int size) {
    return event(numbers({malloc_event, time, 1, 1, address, size}));
  };
  const auto freed = [](int time, int address) { return event(numbers({free_event, time, address})); };
  // The block at 10 is freed further up in the file, 20 is used again, 30 predates the recording, and the
  // free of 40 is lost.
  const std::string events = freed(5, 10) + taken(3, 10, 1) + taken(6, 20, 2) + taken(3, 20, 4) +
                             freed(4, 20) + freed(2, 30) + taken(3, 40, 8) + taken(4, 40, 16);
  EXPECT_EQ(fold(file(events), "auto", "folded={metric: leaked}"), "worker;do_syscall_64 18\n");
  EXPECT_EQ(total_of(fold(file(events), "auto", "folded={metric: inuse_space}")), 18);
  EXPECT_EQ(total_of(fold(file(events), "auto", "folded={metric: allocated}")), 31);
  EXPECT_EQ(total_of(fold(file(events))), 2);
  EXPECT_THAT(failure_of({.input = file(taken(3, 10, 1)), .to = "folded={metric: leaked}"}),
              HasSubstr("leaked"));

  // These are more events than are sorted in memory.
  const std::string many = file(repeated(taken(7, 50, 3) + freed(8, 50), 40'000) + events);
  EXPECT_EQ(total_of(fold(many, "auto", "folded={metric: leaked}")), 18);
  EXPECT_EQ(total_of(fold(many, "auto", "folded={metric: allocated}")), 120'031);
}

TEST_F(BuiltJfr, SkipsAnEventOfATypeThatIsNotDeclared) {
  const Outcome outcome = convert({file(event(numbers({undeclared, 1, 2, 3})))});
  EXPECT_EQ(total_of(outcome.output), 2);
  EXPECT_THAT(outcome.summary, HasSubstr("1 event of a type that the recording does not declare"));
}

}  // namespace
}  // namespace stackpipe::test
