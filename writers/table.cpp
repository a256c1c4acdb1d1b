#include <fmt/format.h>

#include <set>

#include "readers/fields/own_table.hpp"
#include "writers/builtin.hpp"
#include "writers/shared/csv.hpp"
#include "writers/shared/sums.hpp"

namespace stackpipe::csv_table {
namespace {

/// Spells as `\xNN` what is not printable, what is in `special`, and a backslash that would be read as such
/// an escape.
std::string escaped(std::string_view text, std::string_view special = ";") {
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool looks_like_escape =
        text.substr(i).starts_with("\\x") && i + 4 <= text.size() && is_hex(text.substr(i + 2, 2));
    const bool is_outer_space = text[i] == ' ' && (i == 0 || i + 1 == text.size());
    if (looks_like_escape || is_outer_space || contains(special, text.substr(i, 1))) {
      result += fmt::format("\\x{:02x}", text[i]);
    } else {
      result += text[i];
    }
  }
  return printable(result);
}

std::string field(const std::string& text) {
  const bool needs_guard = text.starts_with('\'') || (looks_like_formula(text) && !parse_decimal(text));
  if (needs_guard) return in_csv_quotes('\'' + text);
  return text.find_first_of(",\";") == npos ? text : in_csv_quotes(text);
}

class TableWriter final : public Writer {
 public:
  explicit TableWriter(const WriterContext& context) : context_(context), export_(context.profile, false) {}

  void write(const Sample& sample) override { export_.add(sample); }

  void finish() override {
    export_.sums.sort();
    for (const auto& [thread, labels] : export_.sums.contexts) {
      for (const auto& [key, value] : symbols_.labels(labels)) keys_.insert(key);
    }
    std::vector<std::size_t> metrics{context_.metric};
    for (std::size_t i = 1; i <= context_.profile.metrics.size(); ++i) {
      if (const std::size_t metric = i % context_.profile.metrics.size(); metric != context_.metric)
        metrics.push_back(metric);
    }
    write_header(metrics);
    std::vector<std::string> contexts;
    for (const auto& [thread, labels] : export_.sums.contexts)
      contexts.push_back(context_fields(thread, labels));
    std::vector<FrameId> frames;
    for (const Sums::Row& row : export_.sums.rows) {
      export_.tables.stacks.path(row.stack, frames);
      std::string stack;
      for (const FrameId frame : frames) (stack += stack.empty() ? "" : ";") += name_of(frame);
      context_.out << field(stack) << ',' << (frames.empty() ? "" : field(name_of(frames.back()))) << ','
                   << contexts[index_of(row.context)];
      for (const std::size_t metric : metrics) context_.out << ',' << row.values[metric].to_string();
      context_.out << '\n';
    }
  }

 private:
  void write_header(const std::vector<std::size_t>& metrics) {
    context_.out << fmt::format("{}", fmt::join(fields::own::first_columns, ","));
    for (const std::string& key : keys_)
      context_.out << ',' << field(std::string(fields::own::label_prefix) + escaped(key));
    for (const std::size_t index : metrics) {
      const Metric& metric = context_.profile.metrics[index];
      const bool looks_like_other_column = metric.name.starts_with(fields::own::label_prefix) ||
                                           metric.name == "records" || metric.name == "counts";
      const std::string name = index == 0 ? context_.profile.unit_of(0)
                                          : (looks_like_other_column ? "'" : "") + escaped(metric.name, "(");
      const std::string title = metric.unit.empty() ? name : name + " (" + escaped(metric.unit, "(") + ')';
      context_.out << ',' << (looks_like_other_column ? in_csv_quotes(title) : field(title));
    }
    context_.out << '\n';
  }

  [[nodiscard]] std::string context_fields(ThreadId id, LabelsId labels_id) const {
    const ThreadText thread = symbols_.thread(id);
    const auto number = [](std::int64_t of) { return of == unknown_id ? "" : std::to_string(of); };
    std::string text = field(escaped(thread.name, "")) + ',' + number(thread.pid) + ',' + number(thread.tid);
    const Labels labels = symbols_.labels(labels_id);
    for (const std::string& wanted : keys_) {
      std::string values;
      for (const auto& [key, value] : labels) {
        if (key == wanted) (values += values.empty() ? "" : ";") += escaped(value);
      }
      (text += ',') += field(values);
    }
    return text;
  }

  const std::string& name_of(FrameId frame) {
    std::string& name = names_[frame];
    if (name.empty()) name = escaped(symbols_.frame(frame).name);
    return name;
  }

  WriterContext context_;
  ExportedSums export_;
  const Symbols& symbols_ = export_.tables.symbols;
  std::set<std::string> keys_;
  IdMap<FrameId, std::string> names_;
};

}  // namespace
}  // namespace stackpipe::csv_table

stackpipe::WriterType stackpipe::table_writer() {
  return {
      .about =
          {.name = "table",
           .summary =
               "CSV with a row for each stack, thread and set of labels, for DuckDB, pandas or a spreadsheet",
           .example = "table: out/samples.csv"},
      .endings = {},
      .needs = always({.labels = WantedLabels::all(), .metrics = true}),
      .make = [](const WriterContext& context) { return std::make_unique<csv_table::TableWriter>(context); }};
}
