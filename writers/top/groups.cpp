// The columns and the advice for the option `by`.

#include "core/text/escape.hpp"
#include "writers/shared/csv.hpp"
#include "writers/top/cells.hpp"
#include "writers/top/report.hpp"

namespace stackpipe::top {
namespace {

class GroupColumns {
 public:
  GroupColumns(const std::vector<const Function*>& rows, const FunctionTotals& totals,
               const WriterContext& context, Table& table)
      : rows_(rows), totals_(totals), context_(context), table_(table) {}

  void add_for_json() {
    const auto by_value = [&](auto json_of) {
      Json::Members members;
      for (const std::size_t group : groups_) members.emplace_back(values_[group], json_of(group));
      return Json::object(members, Json::spaced);
    };
    table_.facts.emplace_back("by", key_);
    table_.facts.emplace_back("totals", by_value([&](std::size_t group) {
                                return Json::verbatim(breakdown_.whole(group).value.to_string());
                              }));
    Column& column = table_.columns.emplace_back(Column{"by", ""});
    for (const Function* function : rows_) {
      const Json cells = by_value([&](std::size_t group) {
        const Breakdown::Costs costs = breakdown_.of(function->id, group);
        return Json::object({{"self", Json::verbatim(cell(costs.self, group).exact)},
                             {"total", Json::verbatim(cell(costs.total, group).exact)}},
                            Json::spaced);
      });
      column.cells.push_back({"", cells.text()});
    }
    if (!standout_) return;
    table_.facts.emplace_back(
        "standout", Json::object({{"function", totals_.names()[standout_->function].name},
                                  {standout_->is_step ? "from" : "in", values_[groups_[standout_->place]]},
                                  {"share", standout_->share},
                                  {"others_share", standout_->others_share}},
                                 Json::spaced));
  }

  void add_for_csv() {
    for (const std::size_t group : groups_) {
      add_column(group, &Breakdown::Costs::self).key = csv_text("self " + values_[group]);
      add_column(group, &Breakdown::Costs::total).key = csv_text("total " + values_[group]);
    }
  }

  /// Shows as many groups as fit, around the one that stands out, or else the last.
  void add_for_people(std::size_t width) {
    constexpr std::size_t most_shown = 12;
    constexpr std::size_t name_width = 24;
    const std::string part = context_.options.text("sort") == "total" ? "total" : "self";
    for (Column& column : std::span(table_.columns).subspan(1))
      column.heading = column.key == (shows_shares_ ? part + "_share" : part) ? "all" : "";
    std::size_t widest = 9;
    for (const std::string& value : values_) widest = std::max(widest, character_count(printable(value)));
    const std::size_t fitting =
        width == 0 ? most_shown : (width - std::min(width, name_width + 11)) / (widest + 2);
    const std::size_t count = std::clamp<std::size_t>(std::min(fitting, most_shown), 1, groups_.size());
    const std::size_t centre = standout_ ? standout_->place : groups_.size();
    const std::size_t first = std::min(centre - std::min(centre, count / 2), groups_.size() - count);
    for (const std::size_t group : std::span(groups_).subspan(first, count))
      add_column(group, part == "total" ? &Breakdown::Costs::total : &Breakdown::Costs::self).heading =
          printable(values_[group]);
    table_.title += fmt::format("; {} {} by {}", part, shows_shares_ ? "share" : "cost", key_);
    if (groups_.size() > 1) table_.advice.insert(table_.advice.begin(), standout_in_words());
    if (count < groups_.size())
      table_.advice.push_back(fmt::format("These are {} of {}. The formats csv and json have them all.",
                                          count, count_of(groups_.size(), "value")));
  }

 private:
  [[nodiscard]] Cell cell(Value value, std::size_t group) const {
    const CellFormat format(unit_, breakdown_.whole(group).value);
    return shows_shares_ ? format.share(value) : format.amount(value);
  }

  Column& add_column(std::size_t group, Value Breakdown::Costs::*part) {
    Column& column = table_.columns.emplace_back();
    for (const Function* function : rows_)
      column.cells.push_back(cell(breakdown_.of(function->id, group).*part, group));
    return column;
  }

  [[nodiscard]] std::string standout_in_words() const {
    if (!standout_)
      return fmt::format("No {} has a function that takes clearly more of it than of the others.", key_);
    const std::string name = in_quotes(totals_.names()[standout_->function].name);
    const std::string value = in_quotes(values_[groups_[standout_->place]]);
    if (standout_->is_step)
      return fmt::format("From {} {} on, {} takes {} by itself, and before that {}.", key_, value, name,
                         format_share(standout_->share), format_share(standout_->others_share));
    return fmt::format("The {} {} is least like the others: {} takes {} of it by itself, and {} of them.",
                       key_, value, name, format_share(standout_->share),
                       format_share(standout_->others_share));
  }

  const std::vector<const Function*>& rows_;
  const FunctionTotals& totals_;
  const WriterContext& context_;
  Table& table_;
  const Breakdown& breakdown_ = *totals_.breakdown();
  const std::string& key_ = breakdown_.grouping().key();
  const std::vector<std::string>& values_ = breakdown_.grouping().values();
  std::vector<std::size_t> groups_ = breakdown_.grouping().in_order();
  std::string unit_ = context_.profile.unit_of(context_.metric);
  bool shows_shares_ = context_.options.flag("shares");
  std::optional<Standout> standout_ = find_standout(
      breakdown_, totals_.names(), context_.profile.counting_of(context_.metric) == Counting::samples);
};

}  // namespace

void add_groups(const std::vector<const Function*>& rows, const FunctionTotals& totals,
                const WriterContext& context, std::string_view format, std::size_t width, Table& table) {
  const Grouping& grouping = totals.breakdown()->grouping();
  if (grouping.values().empty()) return;
  if (!grouping.has_matched() && grouping.key() != "thread") {
    context.options.reject(fmt::format("no sample has the label {0}; a path such as "
                                       "'profiles/{{{1}}}/*.pb.gz' or the reader's option labels gives it",
                                       in_quotes(grouping.key()), printable(grouping.key())),
                           "by");
  }
  GroupColumns columns(rows, totals, context, table);
  if (format == "json") return columns.add_for_json();
  if (format == "csv") return columns.add_for_csv();
  columns.add_for_people(format == "table" ? width : 0);
}

}  // namespace stackpipe::top
