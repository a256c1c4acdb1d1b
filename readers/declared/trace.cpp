#include <fmt/format.h>

#include "readers/declared/declared.hpp"
#include "readers/declared/parser.hpp"

namespace stackpipe::declared {
namespace {

class Tracer {
 public:
  Tracer(const Options& definition, const std::function<void(std::string_view)>& print)
      : grammar_(std::make_shared<Grammar>(definition)), print_(print) {}

  void trace(const Lines& lines, std::uint64_t first) {
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const Parser::Fate fate = parser_->take(lines, i, first, batch_);
      const Rule* const rule = classifier_.classify(lines[i]);
      // A finished stack is printed after its `end` line, but before any other line that closed it.
      const bool is_last_of_record = rule != nullptr && rule->role == Role::end;
      if (!is_last_of_record) print_stacks();
      print_line(first + i, lines[i], rule, fate);
      if (is_last_of_record) print_stacks();
      print_complaints();
    }
    parser_->end_piece(lines, true, batch_);
    print_stacks();
    print_complaints();
  }

 private:
  void print_line(std::uint64_t number, std::string_view text, const Rule* rule, Parser::Fate fate) const {
    const std::string_view role = fate == Parser::Fate::skipped   ? "SKIPPED"
                                  : fate == Parser::Fate::outside ? "outside"
                                  : rule != nullptr ? role_names[static_cast<std::size_t>(rule->role)]
                                                    : "";
    print_(fmt::format("{:5} {:7} | {}\n", number + 1, role, printable(replaced(text, "\t", "    "))));
    if (fate != Parser::Fate::used || rule == nullptr) return;
    std::vector<std::string> groups;
    for (const Rule::Group& group : rule->groups) {
      const std::string_view taken = classifier_.text_of(group);
      if (!taken.empty()) groups.push_back(fmt::format("{}='{}'", group.name, printable(taken)));
    }
    if (!groups.empty()) print_(fmt::format("{:16}{}\n", "", fmt::join(groups, " ")));
  }

  void print_stacks() const {
    for (std::size_t i = 0; i < batch_.entries().size(); ++i) {
      const Batch::Entry& entry = batch_.entries()[i];
      std::vector<FrameId> frames(batch_.frames(i).begin(), batch_.frames(i).end());
      if (entry.node != NodeId::root) batch_.tree().path(entry.node, frames);
      std::vector<std::string_view> names;
      if (const std::string_view thread = symbols_.thread(entry.record.thread).name; !thread.empty())
        names.push_back(thread);
      for (const FrameId frame : frames) names.push_back(symbols_.frame(frame).name);
      if (frames.empty()) names.emplace_back("[empty]");
      // The count is shown only if there is no weight.
      std::vector<std::string> amounts;
      for (const Value value : batch_.values(i).subspan(grammar_->metrics.size() > 1 ? 1 : 0))
        amounts.push_back(value.to_string());
      print_(fmt::format("{:>13}   {} {}\n", "=>", printable(fmt::format("{}", fmt::join(names, ";"))),
                         fmt::join(amounts, " ")));
    }
  }

  void print_complaints() {
    for (const SkippedLine& skipped : batch_.first_skipped())
      print_(fmt::format("{:>13}   line {}: {}\n", "!!", skipped.line + 1, skipped.complaint));
    for (const auto& [tally, count] : batch_.tallies())
      print_(fmt::format("{:>13}   {}\n", "!!", tally.in_words(count)));
    batch_.clear();
  }

  std::shared_ptr<const Grammar> grammar_;
  Classifier classifier_{*grammar_};
  Symbols symbols_;
  std::unique_ptr<Parser> parser_ = parser_for({grammar_, symbols_});
  Batch batch_;
  const std::function<void(std::string_view)>& print_;
};

}  // namespace

void trace_lines(const Options& definition, ByteSource& input,
                 const std::function<void(std::string_view)>& print) {
  Tracer tracer(definition, print);
  Batch counts;
  for_each_piece(input, {}, counts,
                 [&](const Lines& lines, std::uint64_t first) { tracer.trace(lines, first); });
}

}  // namespace stackpipe::declared
