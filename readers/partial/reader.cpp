#include <filesystem>

#include "core/io/input.hpp"
#include "core/text/escape.hpp"
#include "readers/builtin.hpp"
#include "readers/partial/format.hpp"
#include "readers/partial/report_codec.hpp"
#include "readers/partial/version1.hpp"

namespace stackpipe::partial {
namespace {

/// A partial result stands for an unknown number of inputs, so `max_unreadable` must not excuse this error.
[[noreturn]] void fail_as(const std::string& name, std::string_view state) {
  throw MergeError(fmt::format("{}: this partial result is {}", printable(name), state));
}

class PartialReader final : public StreamReader {
 public:
  PartialReader(const OpenRequest& request, Decoder in, std::uint64_t version, Contents contents)
      : name_(request.name),
        symbols_(request.symbols),
        in_(in),
        is_version1_(version == 1),
        has_squares_(version >= 2 && contents.default_metric != 0),
        contents_(std::move(contents)),
        tree_(std::make_shared<CallTree>(request.limits.stacks)) {}

  void read(ByteSource& /*input*/, Batch& out) override {
    try {
      read_tables();
      read_rows(out);
    } catch (const DamagedData&) {
      fail_as(name_, "damaged");
    }
  }

 private:
  FrameText read_frame() {
    // The items in braces are read from left to right.
    FrameText frame{.name = in_.text(),
                    .module = in_.text(),
                    .file = in_.text(),
                    .line = static_cast<std::uint32_t>(in_.number()),
                    .kind = id_at<CodeKind>(in_.number_below(3)),
                    .inlined = in_.number() != 0,
                    .unsymbolized = in_.number() != 0,
                    .start_line = static_cast<std::uint32_t>(in_.number())};
    if (in_.number() != 0)
      frame.location =
          symbols_.intern(Location{in_.number(), in_.number(), in_.number(), in_.number(), in_.text()});
    return frame;
  }

  void read_tables() {
    for (std::size_t count = in_.count(); count > 0; --count)
      frames_.push_back(symbols_.intern(is_version1_ ? version1::read_partial_frame(in_) : read_frame()));
    for (std::size_t count = in_.count(); count > 0; --count) {
      Decoder context(in_.text());
      const ThreadText thread{id_at<SourceId>(context.number_below(contents_.sources.size())),
                              context.signed_number(), context.signed_number(), context.text()};
      Labels labels;
      Loader loader(context);
      loader.list(labels, [&](auto& label) { transfer_fields(loader, label.first, label.second); });
      records_.push_back({.period = contents_.sources[index_of(thread.source)].event.period,
                          .thread = symbols_.intern(thread),
                          .labels = symbols_.intern(std::move(labels))});
    }
  }

  void read_rows(Batch& out) {
    NodeId stack = NodeId::root;
    std::vector<Value> values(contents_.metrics.size());
    for (std::size_t rows = in_.count(); rows > 0; --rows) {
      stack = tree_->ancestor(stack, static_cast<std::uint32_t>(in_.number_below(tree_->depth(stack) + 1)));
      for (std::size_t more = in_.count(); more > 0; --more)
        stack = tree_->child(stack, frames_[in_.number_below(frames_.size())]);
      Record record = records_[in_.number_below(records_.size())];
      for (Value& value : values) {
        const Uint128 number = in_.wide();
        if (number / 2 > (number % 2 == 0 ? UINT64_MAX : static_cast<Uint128>(Value::largest().billionths())))
          Decoder::fail();
        value = Value::from_billionths(static_cast<Int128>(number / 2) * (number % 2 == 0 ? billion : 1));
      }
      if (has_squares_) record.squares = Squares::decode(in_.wide());
      out.add(record, tree_, stack, values);
    }
    Decoder::require(in_.is_done());
  }

  std::string name_;
  Symbols& symbols_;
  Decoder in_;
  bool is_version1_;
  bool has_squares_;
  Contents contents_;
  std::shared_ptr<CallTree> tree_;
  std::vector<FrameId> frames_;
  std::vector<Record> records_;
};

Contents read_head(Decoder& in, std::uint64_t version, const OpenRequest& request) {
  const auto history = std::make_shared<History>();
  Contents contents{.format = "partial", .sources = {}};
  Loader loader(in, request.registry.counters(), version);
  version == 1 ? version1::read_partial_head(in, request.registry.counters(), *history, contents)
               : transfer_head(loader, *history, contents);
  if (version < 3) migrate_to_version3(contents.sources, history->report);
  if (contents.default_metric >= contents.metrics.size() || contents.metrics[0] != Metric::samples())
    Decoder::fail();
  for (Source& source : contents.sources) {
    Decoder::require(source.is_sound(contents.metrics.size()));
    if (source.name.empty()) source.name = request.name;
    if (source.event.period > 0) source.event.period_origin = PeriodOrigin::stated;
  }
  contents.history = history;
  return contents;
}

bool starts_one(Lookahead& bytes) { return bytes.peek(magic.size()) == magic; }

OpenedInput open(const OpenRequest& request) {
  const std::string_view bytes = request.head.whole();
  if (!bytes.starts_with(magic)) request.fail("this is no partial result; --partial makes one");
  const std::optional<std::string_view> body = unsealed(bytes, magic);
  if (!body) fail_as(request.name, "cut off or damaged, as its checksum does not match");
  try {
    Decoder in(*body);
    const std::uint64_t found = in.number();
    if (found < 1 || found > version)
      fail_as(request.name,
              fmt::format("of version {}, and this stackpipe reads versions up to {}", found, version));
    const Contents contents = read_head(in, found, request);
    return {contents, std::make_unique<PartialReader>(request, in, found, contents)};
  } catch (const DamagedData&) {
    fail_as(request.name, "damaged");
  }
}

}  // namespace

void require_summable(const Source& source) {
  if (source.is_call_log)
    throw UsageError(printable(source.name) +
                     " is a log of calls, whose calls a partial result would lose; read it in one run");
}

bool is_named_so(const std::string& path) {
  const std::filesystem::path name(path);
  return name.extension() == ".partial" || name.stem().extension() == ".partial";
}

}  // namespace stackpipe::partial

stackpipe::ReaderType stackpipe::partial_reader(std::string sample) {
  using namespace partial;
  return {.about = {.name = "partial",
                    .summary = "A partial result; every other reader takes it too",
                    .example = "partial: hours/*.partial"},
          .sniff =
              [](const Head& head) {
                return head.text().starts_with(magic) ? Likeness::certain : Likeness::none;
              },
          .open = partial::open,
          .prepare_input =
              [](const RawInput& raw) {
                if (starts_one(raw.input.bytes())) raw.input.keep_bytes();
                return starts_one(raw.input.bytes());
              },
          .sample = std::move(sample),
          .is_own_output = [](Head& /*head*/) { return Likeness::certain; },
          .claims = starts_one};
}
