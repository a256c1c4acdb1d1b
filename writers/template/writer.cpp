#include <fmt/core.h>

#include <kainjow/mustache.hpp>

#include "core/report/report.hpp"
#include "core/text/escape.hpp"
#include "writers/builtin.hpp"
#include "writers/template/escaping.hpp"
#include "writers/template/rows.hpp"

namespace stackpipe::templates {
namespace {

using kainjow::mustache::data;
using kainjow::mustache::mustache;

std::vector<std::string> known_fields(std::string_view part, std::string_view each) {
  std::vector<std::string> fields{"metric", "unit", "whole", "whole_text"};
  if (part != "row") return fields;
  fields.insert(fields.end(),
                {"rank", "function", "file", "line", "self", "total", "self_text", "total_text", "self_share",
                 "total_share", "samples", "thread", "pid", "tid", "labels", "key", "value", "last"});

  if (each == "sample") fields.emplace_back("time");
  if (each == "call") fields.emplace_back("caller");
  if (each == "stack" || each == "sample") fields.insert(fields.end(), {"stack", "frames"});
  return fields;
}

/// The names in the tags of a template.
Fields fields_in(std::string_view text) {
  Fields fields;
  for (std::size_t start = text.find("{{"); start != npos; start = text.find("{{")) {
    text.remove_prefix(start + 2);
    std::string_view tag = text.substr(0, text.find("}}"));
    if (tag.starts_with('!')) continue;
    tag.remove_prefix(std::min(tag.size(), tag.find_first_not_of("{&#^/ ")));
    fields.emplace(trim(tag));
  }
  return fields;
}

/// Mustache would print nothing for a name that is mistyped.
void check_definition(const Options& definition) {
  for (const char* part : {"header", "row", "footer"}) {
    const std::string& text = definition.text(part);
    if (const mustache parsed(text); !parsed.is_valid())
      definition.reject(printable(parsed.error_message()), part);
    const std::vector<std::string> known = known_fields(part, definition.text("each"));
    for (const std::string& field : fields_in(text)) {
      if (std::ranges::count(known, field) == 0 &&
          !(field.starts_with("label.") && std::string_view(part) == "row"))
        definition.reject(
            fmt::format("the {} has no field {}; {}", part, in_quotes(field), suggest(field, known)), part);
    }
  }
  if (definition.text("each") == "sample" && (definition.is_given("limit") || definition.is_given("sort")))
    definition.reject("samples come in time order, and so take no limit or sort", "each");
}

Needs needs_of(const Options& definition) {
  const Fields fields = fields_in(definition.text("row"));
  // The header comes before the rows of samples, so their total takes a first pass.
  const bool has_samples = definition.text("each") == "sample";
  Needs needs{.order = has_samples ? Order::global : Order::any,
              .survey = has_samples,
              .lines = fields.contains("file") || fields.contains("line")};
  if (fields.contains("labels")) needs.labels = WantedLabels::all();
  for (std::string_view field : fields) {
    if (consume_prefix(field, "label.")) needs.labels.keys.emplace_back(field);
  }
  return needs;
}

class TemplateWriter final : public Writer {
 public:
  TemplateWriter(const WriterContext& context, const Options& definition)
      : context_(context), definition_(definition) {}

  void survey(const Sample& sample) override { whole_ += sample.value(context_.metric); }

  void write(const Sample& sample) override {
    if (sample.is_gap || sample.value(context_.metric).is_zero()) return;
    if (each_ != "sample") {
      whole_ += sample.value(context_.metric);
      return sums_.add(sample);
    }
    const bool has_time = context_.profile.source_of(sample.thread).timing == Timing::clock;
    print_row(sums_.row_of(sample), has_time ? format_decimal(sample.time, 9) : "");
  }

  void finish() override {
    if (each_ != "sample") {
      for (const Row& row : sums_.largest(definition_.text("sort") == "self" ? &Row::self : &Row::total,
                                          definition_.integer("limit")))
        print_row(row, "");
    }
    if (rows_ == 0) print_part("header");
    print_part("footer");
  }

 private:
  /// Texts are escaped before Mustache gets them, so that no kind of tag can print one as it is.
  void print(mustache& part, data fields) {
    const Metric& metric = context_.profile.metrics[context_.metric];
    fields.set("metric", escape_(metric.name));
    fields.set("unit", escape_(context_.profile.unit_of(context_.metric)));
    fields.set("whole", whole_.to_string());
    fields.set("whole_text", escape_(spell_(whole_)));
    part.set_custom_escape([](const std::string& text) { return text; });
    part.render(fields, [&](const std::string& text) { context_.out << text; });
  }

  void print_part(const char* name) {
    mustache part(definition_.text(name));
    print(part, {});
  }

  [[nodiscard]] data function_fields(const FunctionName& function) const {
    return kainjow::mustache::object{{"function", escape_(function.name)},
                                     {"file", escape_(function.file)},
                                     {"line", std::to_string(function.line)}};
  }

  void add_stack(const std::vector<FunctionName>& functions, data& fields) const {
    std::string stack;
    data frames(data::type::list);
    for (const FunctionName& function : functions) {
      const bool is_last = &function == &functions.back();
      stack += replaced(function.name, ";", ":") + (is_last ? "" : ";");
      if (!fields_.contains("frames")) continue;
      data frame = function_fields(function);
      frame.set("last", data(is_last));
      frames.push_back(frame);
    }
    fields.set("stack", escape_(stack));
    fields.set("frames", frames);
  }

  void add_context(const Context& context, data& fields) const {
    for (const auto& [field, text] : context.thread)
      fields.set(field, field == "thread" ? escape_(text) : text);
    data labels(data::type::list);
    for (const auto& label : context.labels)
      labels.push_back(kainjow::mustache::object{{"key", escape_(label.first)},
                                                 {"value", escape_(label.second)},
                                                 {"last", data(&label == &context.labels.back())}});
    fields.set("labels", labels);
    // Mustache looks a name with dots up step by step, and a label's key may have dots.
    for (const std::string& field : fields_) {
      if (!field.starts_with("label.")) continue;
      std::string values;
      for (const auto& [key, value] : context.labels)
        values += "label." + key != field ? "" : (values.empty() ? "" : ",") + value;
      fields.set(without_dots(field), escape_(values));
    }
  }

  static std::string without_dots(std::string_view field) { return replaced(field, ".", "\x01"); }

  [[nodiscard]] std::string row_text() const {
    std::string text = definition_.text("row");
    for (auto field = fields_.rbegin(); field != fields_.rend(); ++field) {
      for (const char* end : {"}", " "})
        text = field->starts_with("label.") ? replaced(text, *field + end, without_dots(*field) + end) : text;
    }
    return text;
  }

  void print_row(const Row& row, const std::string& time) {
    rows_++ == 0 ? print_part("header") : void(context_.out << definition_.text("separator"));
    data fields = function_fields(row.functions.empty() ? FunctionName{"[empty]"} : row.functions.back());
    if (each_ == "call") fields.set("caller", escape_(row.functions[0].name));
    if (each_ == "stack" || each_ == "sample") add_stack(row.functions, fields);
    add_context(*row.context, fields);
    for (const auto& [name, amount] :
         {std::pair<std::string, Value>("self", row.self), {"total", row.total}}) {
      fields.set(name, amount.to_string());
      fields.set(name + "_text", escape_(spell_(amount)));
      fields.set(name + "_share", escape_(format_share(amount.share_of(whole_))));
    }
    fields.set("samples", row.samples.to_string());
    fields.set("rank", std::to_string(rows_));
    fields.set("time", time);
    print(row_, std::move(fields));
  }

  WriterContext context_;
  const Options& definition_;
  std::string_view each_ = definition_.text("each");
  Escape escape_ = escape_for(definition_.text("output"));
  Fields fields_ = fields_in(definition_.text("row"));
  mustache row_{row_text()};
  RowSums sums_{context_, each_, fields_};
  AmountFormat spell_{context_.profile.unit_of(context_.metric)};
  Value whole_;
  std::uint64_t rows_ = 0;
};

std::vector<OptionSpec> template_options() {
  return {{.name = "output",
           .type = OptionType::choice,
           .help = "The kind of output, which decides how texts from the profile are escaped.",
           .choices = output_kinds(),
           .is_required = true},
          {.name = "each",
           .type = OptionType::choice,
           .default_value = "function",
           .help = "What gets a row. A call is a pair of a caller and a function.",
           .choices = {"function", "stack", "call", "sample"}},
          {.name = "header", .help = "A Mustache template for the start."},
          {.name = "row", .help = "A Mustache template for each row.", .is_required = true},
          {.name = "separator", .help = "The text between two rows."},
          {.name = "footer", .help = "A Mustache template for the end."},
          {.name = "sort",
           .type = OptionType::choice,
           .default_value = "self",
           .help = "The cost that rows are sorted by, the largest first.",
           .choices = {"self", "total"}},
          {.name = "limit",
           .type = OptionType::integer,
           .default_value = "0",
           .help = "How many rows to write; 0 for all."}};
}

}  // namespace
}  // namespace stackpipe::templates

stackpipe::WriterType stackpipe::template_writer() {
  using namespace templates;
  return {.about = {.name = "template",
                    .summary = "Any text, from Mustache templates for a header, each row and a footer",
                    .example =
                        R"(template: {path: out/top.txt, output: text, row: "{{self_text}} {{function}}\n"})",
                    .options = template_options(),
                    .check = check_definition},
          .endings = {},
          .needs = needs_of,
          .make =
              [](const WriterContext& context) {
                return std::make_unique<TemplateWriter>(context, context.options);
              },
          .advice_without_order = "give a row to each stack"};
}

stackpipe::WriterLanguage stackpipe::template_language() {
  using namespace templates;
  About about{.name = "a template",
              .summary = "",
              .example = "",
              .options = template_options(),
              .check = check_definition};
  about.options.insert(about.options.begin(), {{.name = "name",
                                                .help = "The writer's name.",
                                                .accepts = is_identifier,
                                                .form = "a word of letters, digits, _ and -",
                                                .is_required = true},
                                               {.name = "summary",
                                                .default_value = "A declared template",
                                                .help = "One line, for list.",
                                                .shapes_result = false}});
  return {about, [](const Options& options) {
            const auto definition = std::make_shared<const Options>(options);
            const std::string& name = definition->text("name");
            return WriterType{.about = {.name = name,
                                        .summary = printable(definition->text("summary")),
                                        .example = name + ": out/result"},
                              .endings = {},
                              .needs = always(needs_of(*definition)),
                              .make =
                                  [definition](const WriterContext& context) {
                                    return std::make_unique<TemplateWriter>(context, *definition);
                                  },
                              .definition = definition};
          }};
}
