#include <mutex>

#include "readers/declared/declared.hpp"
#include "readers/declared/parser.hpp"
#include "readers/shared/evidence.hpp"

namespace stackpipe::declared {
namespace {

/// Most runs use no declared format, so the patterns are compiled when they are first needed.
class Format {
 public:
  explicit Format(const Options& definition) : definition_(std::make_shared<const Options>(definition)) {}

  [[nodiscard]] const std::shared_ptr<const Options>& definition() const { return definition_; }

  const Grammar& grammar() {
    std::call_once(has_grammar_, [&] { grammar_ = std::make_shared<Grammar>(*definition_); });
    return *grammar_;
  }

  std::shared_ptr<const Grammar> grammar_for(const Lines& head) {
    grammar();
    if (!definition_->is_given("bare_start")) return grammar_;
    Classifier classifier(*grammar_);
    for (std::size_t i = 0; i < head.size(); ++i) {
      if (const Rule* const rule = classifier.classify(head[i]); rule != nullptr && rule->role == Role::start)
        return grammar_;
    }
    return std::make_shared<Grammar>(*definition_, true);
  }

  bool is_detected_by(std::string_view line) {
    std::call_once(has_detectors_, [&] {
      for (const std::string& pattern : definition_->list("detect")) detectors_.emplace_back(pattern);
    });
    return std::ranges::any_of(detectors_, [&](const Pattern& pattern) { return pattern.matches(line); });
  }

 private:
  std::shared_ptr<const Options> definition_;
  std::once_flag has_grammar_;
  std::once_flag has_detectors_;
  std::shared_ptr<const Grammar> grammar_;
  std::vector<Pattern> detectors_;
};

class ParallelReader final : public RecordReader {
 public:
  explicit ParallelReader(Setup setup) : setup_(std::move(setup)), classifier_(*setup_.grammar) {}

  [[nodiscard]] bool starts_record(std::string_view line, std::string_view previous) const override {
    const auto has_role = [&](std::string_view text, Role role) {
      const Rule* const rule = classifier_.classify(text);
      return rule != nullptr && rule->role == role;
    };
    return has_role(line, Role::start) || has_role(previous, Role::end);
  }

  [[nodiscard]] std::unique_ptr<RecordParser> make_parser() const override { return parser_for(setup_); }

 private:
  Setup setup_;
  mutable Classifier classifier_;  ///< Safe, as only one thread at a time cuts the input.
};

class SequentialReader final : public StreamReader {
 public:
  explicit SequentialReader(Setup setup) : setup_(std::move(setup)) {}

  void read(ByteSource& input, Batch& out) override {
    const std::unique_ptr<Parser> parser = parser_for(setup_);
    for_each_piece(input, setup_.limits, out, [&](const Lines& lines, std::uint64_t first) {
      for (std::size_t i = 0; i < lines.size(); ++i) parser->take(lines, i, first, out);
      parser->end_piece(lines, true, out);
    });
    if (setup_.names) setup_.names->frames.report();
  }

 private:
  Setup setup_;
};

/// A manual or a source file may quote the format, so one line proves nothing unless it is the first.
Likeness sniff(Format& format, const Head& head) {
  const Lines& lines = head.lines();
  // Every format sniffs every input, so the work is bounded.
  constexpr std::size_t most_bytes = 1 << 16;
  bool is_first = true;
  for (std::size_t i = 0;
       i < std::min(lines.size(), evidence_lines) && lines.text_of_first(i).size() < most_bytes; ++i) {
    if (lines[i].empty()) continue;
    if (!format.is_detected_by(lines[i])) {
      is_first = false;
      continue;
    }
    if (is_first && format.grammar().allows_other_lines) return Likeness::certain;
    Classifier classifier(format.grammar());
    return weigh_lines(head, [&](std::string_view line) { return classifier.classify(line) != nullptr; })
        .likeness();
  }
  return Likeness::none;
}

/// A memory map often follows the stacks, so it is looked for in all of the input first.
std::shared_ptr<AddressNames> address_names(const Grammar& grammar, const OpenRequest& request) {
  if (!grammar.has(Field::address)) return nullptr;
  auto names = std::make_shared<AddressNames>(request);
  Classifier classifier(grammar);
  for (std::string_view rest = grammar.has(Role::memory_map) ? request.head.whole() : ""; !rest.empty();) {
    const std::string_view line = trim_right(take_until(rest, '\n'));
    if (const Rule* const rule = classifier.classify(line); rule != nullptr && rule->role == Role::memory_map)
      names->map.add(line);
  }
  return names;
}

/// Tells without compiling the patterns.
bool may_have_addresses(const Options& definition) {
  return std::ranges::any_of(
      std::array{"start", "bare_start", "end", "detail", "frame"}, [&](const char* key) {
        return definition.is_given(key) &&
               std::ranges::any_of(definition.list(key),
                                   [](const std::string& pattern) { return contains(pattern, "<address>"); });
      });
}

OpenedInput open(Format& format, const OpenRequest& request) {
  const Options& definition = *format.definition();
  const std::shared_ptr<const Grammar> in_use = format.grammar_for(request.head.lines());
  const Grammar& grammar = *in_use;
  const bool is_merged = grammar.is_tree || grammar.has(Field::count) || grammar.has(Field::weight);
  Source source{.name = request.name,
                .timing = grammar.has(Field::time) ? Timing::clock
                          : is_merged              ? Timing::none
                                                   : Timing::sequence};
  if (grammar.has(Field::weight) && !grammar.has(Field::count)) source.event.counting = Counting::records;
  apply_frequency(request.options, source);
  apply_max_gap(request.options, source);
  request.limits.metrics.check(grammar.metrics.size());
  Contents contents{.format = definition.text("name"), .sources = {source}, .metrics = grammar.metrics};
  if (grammar.has(Field::weight)) {
    const auto named = std::ranges::find(grammar.metrics, definition.text("metric"), &Metric::name);
    contents.default_metric =
        named == grammar.metrics.end() ? 1 : static_cast<std::size_t>(named - grammar.metrics.begin());
  }
  const Setup setup{in_use, request.symbols, source.event.period, request.limits,
                    address_names(grammar, request)};
  if (grammar.records_stand_alone()) return {contents, std::make_unique<ParallelReader>(setup)};
  return {contents, std::make_unique<SequentialReader>(setup)};
}

}  // namespace

ReaderType make_reader(const Options& definition) {
  const auto format = std::make_shared<Format>(definition);
  const std::string& name = definition.text("name");
  ReaderType type{.about = {.name = name,
                            .summary = printable(trim(definition.text("summary"))),
                            .example = name + ": stacks.txt",
                            .options = {frequency_option(), max_gap_option()}},
                  .sniff = nullptr,
                  .open = [format](const OpenRequest& request) { return open(*format, request); },
                  .sample = definition.text("sample"),
                  .has_custom_format = true,
                  .expected = definition.text("expect"),
                  .definition = format->definition()};
  if (may_have_addresses(definition))
    type.about.options.insert(type.about.options.end(), {symbol_path_option(), inline_option()});
  if (definition.is_given("detect")) type.sniff = [format](const Head& head) { return sniff(*format, head); };
  return type;
}

}  // namespace stackpipe::declared
