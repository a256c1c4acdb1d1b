#include <protozero/pbf_writer.hpp>

#include "core/text/strings.hpp"
#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

TEST(OtlpReader, ReadsWhatTheProjectsEncoderWrites) {
  for (const char* name : {"otlp/agent.otlp", "otlp/agent.json"}) {
    const std::string input = data(name);
    EXPECT_EQ(fold(input), "worker;main;[cart] 1\nworker;main;pay;hash 3\n");
    EXPECT_EQ(total_of(fold(input, "auto", "folded={metric: cpu}")), 40'000'000);
    EXPECT_EQ(fold(input, "auto", "folded={metric: off-cpu}"), "worker;main;futex 1200\n");
    const std::string samples = fold(input, "auto", "samples");
    for (const char* part :
         {R"("service.name":"cart")", R"("span_id":"0102030405060708")", R"("size":"128 bytes")",
          R"("pid":40,"tid":41)", R"("ts":1780000000.03,)", "ab12cd34"})
      EXPECT_THAT(samples, HasSubstr(part));
    EXPECT_THAT(samples, Not(HasSubstr("hunter2")));
  }
}

TEST(OtlpReader, ReadsACollectorsFilesAndJoinedOnes) {
  const std::string message = data("otlp/agent.otlp");
  const std::string framed =
      std::string{'\0', '\0', static_cast<char>(message.size() >> 8), static_cast<char>(message.size())} +
      message;
  for (const std::string& one : {message, framed, data("otlp/agent.json")})
    EXPECT_EQ(total_of(fold(one + one)), 8);
}

TEST(OtlpReader, WeighsServicesOfDifferentPeriodsByTime) {
  const std::string usual = data("otlp/agent.json");
  const std::string both = usual + replaced(usual, R"("period": "10000000")", R"("period": "50000000")");
  EXPECT_EQ(total_of(fold(both)), 240'000'000);
  EXPECT_THAT(fold(both, "auto", "otlp={format: json}"),
              AllOf(HasSubstr(R"("period":"10000000")"), HasSubstr(R"("period":"50000000")"),
                    Not(HasSubstr(R"("durationNano":"2)"))));
}

TEST(OtlpReader, RefusesEveryCutFile) {
  const std::string message = data("otlp/agent.otlp");
  for (std::size_t size = 1; size < message.size(); ++size)
    EXPECT_THAT(failure_of({message.substr(0, size)}), StartsWith("run: ")) << size;
}

std::string field(std::uint32_t number, const std::string& bytes) {
  std::string message;
  protozero::pbf_writer(message).add_bytes(number, bytes);
  return message;
}

TEST(OtlpReader, RefusesEarlierLayoutsByName) {
  const auto file = [](const std::string& profile, const std::string& dictionary) {
    return field(1, field(2, field(2, field(1, "\x08\x01") + profile))) + dictionary;
  };
  const std::string dictionary = field(2, field(5, "") + field(5, "cpu") + field(7, "") + field(7, ""));
  const std::string values_at_2 = "\x08\x01" + field(2, "\x05");
  for (const std::string& profile :
       {field(2, values_at_2), field(2, values_at_2 + field(3, "\x01")),
        field(2, values_at_2 + field(5, "12345678")), field(2, values_at_2 + "\x20\x01"),
        field(2, "\x10\x01") + field(3, "\x01")})
    EXPECT_THAT(failure_of({file(profile, dictionary)}), HasSubstr("opentelemetry-proto 1.9 or earlier"));
  EXPECT_THAT(failure_of({file(field(2, "\x10\x01") + field(10, "cpu"), "")}), HasSubstr("1.6 or earlier"));
  EXPECT_THAT(
      failure_of(
          {R"({"resourceProfiles": [{"scopeProfiles": [{"profiles": [{"sampleType": [{}], "sample": []}]}]}]})"}),
      HasSubstr("1.9 or earlier"));
}

TEST(OtlpWriter, LosesNothingOfAPprofProfile) {
  for (const char* name : {"pprof/cpu.pb.gz", "pprof/heap.pb.gz"}) {
    const Folder folder;
    folder.write("in", data(name));
    EXPECT_EQ(
        folder
            .shell(
                "set -e; stackpipe convert in -o direct.pb; stackpipe convert in -o a.otlp -o a.otlp.json\n"
                "for file in a.otlp*; do stackpipe convert $file -o back.pb; cmp direct.pb back.pb; done")
            .status,
        0)
        << name;
  }
}

TEST(OtlpWriter, KeepsTimesThreadsLinksAndEveryEvent) {
  for (const char* name : {"otlp/agent.otlp", "perf/node.perf", "recordings/jdk25.jfr.gz"}) {
    const std::string written = fold(data(name), "auto", "otlp");
    EXPECT_EQ(fold(written, "auto", "table"), fold(data(name), "auto", "table")) << name;
    const std::vector<std::string> early{"time_range={to: 25ms}"};
    EXPECT_EQ(convert({written, "auto", early}).output, convert({data(name), "auto", early}).output) << name;
  }
  EXPECT_THAT(fold(data("otlp/agent.otlp"), "auto", "otlp={format: json}"),
              AllOf(HasSubstr(R"("spanId":"0102030405060708")"),
                    HasSubstr(R"("resource":{"attributes":[{"key":"service.name")")));
}

TEST(OtlpWriter, DatesARecordingThatHasNoDate) {
  EXPECT_THAT(convert({.input = data("perf/node.perf"), .to = "otlp"}).summary, HasSubstr("1970"));
  EXPECT_THAT(fold(data("perf/node.perf"), "auto", "otlp={format: json, start: '2026-01-01T00:00:00Z'}"),
              HasSubstr(R"("timeUnixNano":"1767225600000000000")"));
}

}  // namespace
}  // namespace stackpipe::test
