#include "core/load/measures.hpp"

#include <fmt/core.h>

#include "core/model/measure.hpp"
#include "core/text/escape.hpp"
#include "core/text/units.hpp"

namespace stackpipe {
namespace {

/// Returns what one count of the default metric is, in billionths of the measure's unit.
Int128 declared_factor(const Contents& contents, const Options& options, Measure measure) {
  const Metric& counted = contents.metrics[contents.default_metric];
  if (const auto amount = parse_quantity(options.text("per_count"))) {
    const auto size = size_of_unit(amount->unit, measure);
    const Value factor =
        Value::from_billionths(amount->number.billionths).times(Int128{size.value_or(0)} * billion);
    if (factor <= Value{} || factor > Value::largest())
      options.reject(
          fmt::format("per_count must be an amount of {} above 0, with its unit", in_words(measure)),
          "per_count");
    return factor.billionths();
  }
  const Event& event = contents.sources.front().event;
  if (contents.default_metric != 0 || !size_of_unit("ns", measure) || event.period <= 0 ||
      event.period_origin != PeriodOrigin::stated) {
    options.reject(
        fmt::format("{} has {}; to make {} of that, set per_count", printable(contents.sources.front().name),
                    describe(counted), in_words(measure)),
        "measures");
  }
  return Int128{event.period} * billion;
}

void apply_declared_measure(Contents& contents, const Options& options) {
  if (!options.is_given("measures")) {
    if (options.is_given("per_count")) options.reject("per_count needs measures", "per_count");
    return;
  }
  const Measure measure = measure_named(options.text("measures"));
  if (contents.sources.empty() || std::ranges::count(contents.metrics, measure, &Metric::measure) > 0) return;
  const std::size_t counted = contents.default_metric;
  const Metric& metric = contents.metrics[counted];
  // A rate is for counts. A reader may have it for some of its inputs, and others that hold times or bytes.
  const bool has_rate =
      options.is_given("per_count") || (options.is_declared("frequency") && options.is_given("frequency"));
  const bool has_unit = nanoseconds_in(metric.unit) || bytes_in(metric.unit);
  if (is_known(metric.measure) && (has_rate || !size_of_unit(metric.unit, measure))) return;
  if (has_unit && !size_of_unit(metric.unit, measure)) return;
  if (counted != 0 && (has_unit || !options.is_given("per_count")) && size_of_unit(metric.unit, measure)) {
    contents.metrics[counted].measure = measure;
    return;
  }
  contents.derived = {counted, declared_factor(contents, options, measure)};
  contents.default_metric = contents.metrics.size();
  contents.metrics.push_back(common_metric(measure));
  for (Source& source : contents.sources) {
    if (std::ranges::count(source.event.metrics, counted) > 0)
      source.event.metrics.push_back(contents.default_metric);
  }
}

/// Returns the sizes of two units, if one can be converted to the other.
std::optional<std::pair<std::int64_t, std::int64_t>> sizes_of(std::string_view a, std::string_view b) {
  for (const auto size_of : {nanoseconds_in, bytes_in}) {
    if (size_of(a) && size_of(b)) return std::pair(size_of(a).value_or(1), size_of(b).value_or(1));
  }
  return a == b ? std::optional(std::pair<std::int64_t, std::int64_t>(1, 1)) : std::nullopt;
}

/// Where a measure is not known, an equal name has to do.
bool measure_the_same(const Metric& a, const Metric& b) {
  if (is_known(a.measure) && is_known(b.measure)) return a.measure == b.measure;
  return a.name == b.name && sizes_of(a.unit, b.unit);
}

bool have_one_default(const Weighing& a, const Weighing& b, const std::vector<Metric>& metrics) {
  if (!measure_the_same(metrics[a.default_metric], metrics[b.default_metric])) return false;
  if (is_known(metrics[a.default_metric].measure) && is_known(metrics[b.default_metric].measure)) return true;
  const auto [ours, theirs] = std::pair(metrics[a.main_metric].measure, metrics[b.main_metric].measure);
  // Samples of CPU time are not samples of wall time.
  if (a.default_metric == 0 && is_known(ours) && is_known(theirs) && ours != theirs) return false;
  return a.event.empty() || b.event.empty() || a.event == b.event;
}

bool have_one_main_metric(const Weighing& a, const Weighing& b, const std::vector<Metric>& metrics) {
  const bool is_default = a.main_metric == a.default_metric && b.main_metric == b.default_metric;
  return is_default ? have_one_default(a, b, metrics)
                    : a.main_metric != 0 && measure_the_same(metrics[a.main_metric], metrics[b.main_metric]);
}

template <typename Test>
bool holds_for_all_pairs(const Collection& collection, Test test) {
  return std::ranges::all_of(collection.weighings, [&](const Weighing& a) {
    return std::ranges::all_of(collection.weighings,
                               [&](const Weighing& b) { return test(a, b, collection.profile.metrics); });
  });
}

[[noreturn]] void refuse_to_add(const Weighing& first, const Weighing& second,
                                const std::vector<Metric>& metrics) {
  const Metric& a = metrics[first.main_metric];
  const Metric& b = metrics[second.main_metric];
  const bool only_events_differ = a == b && a.measure == b.measure;
  const auto spell = [&](const Weighing& weighing, const Metric& metric) {
    if (only_events_differ) return printable(weighing.event);
    return is_known(metric.measure) ? fmt::format("{} as {}", in_words(metric.measure), describe(metric))
                                    : describe(metric);
  };
  std::string advice;
  if (is_known(a.measure) != is_known(b.measure)) {
    const Measure known = is_known(a.measure) ? a.measure : b.measure;
    const Metric& other = is_known(a.measure) ? b : a;
    const bool has_unit = other != Metric::samples() && size_of_unit(other.unit, known);
    advice = fmt::format(
        "\nIf {} stands for {}, declare it in the reader's options: --from 'auto={{measures: {}{}}}'{}",
        printable(other.name), in_words(known), common_metric(known).name,
        has_unit ? "" : ", per_count: AMOUNT",
        has_unit ? "" : ", where AMOUNT is what one count is, with its unit");
  }
  throw MergeError(fmt::format("{} measures {}, but {} measures {}; they cannot be added up or compared{}",
                               first.input, spell(first, a), second.input, spell(second, b), advice));
}

/// Where a metric of the inputs goes among the joined ones.
struct Column {
  std::size_t place = 0;
  std::int64_t factor = 1;
};

/// Returns the joined metrics. One that all inputs spell alike keeps its name and unit.
std::vector<Metric> join(const std::vector<Metric>& metrics, std::vector<Column>& columns) {
  std::vector<Metric> joined;
  for (const Metric& metric : metrics) {
    const auto found =
        std::ranges::find_if(joined, [&](const Metric& other) { return measure_the_same(metric, other); });
    columns.push_back({static_cast<std::size_t>(found - joined.begin())});
    if (found == joined.end()) {
      joined.push_back(metric);
    } else if (is_known(metric.measure) && is_known(found->measure)) {
      *found = common_metric(metric.measure);
    } else {
      found->measure = Measure::other;
      const auto [ours, theirs] = sizes_of(metric.unit, found->unit).value_or(std::pair(1, 1));
      if (std::tie(ours, metric.unit) < std::tie(theirs, found->unit)) found->unit = metric.unit;
    }
  }
  for (std::size_t i = 0; i < metrics.size(); ++i) {
    const auto [ours, theirs] =
        sizes_of(metrics[i].unit, joined[columns[i].place].unit).value_or(std::pair(1, 1));
    columns[i].factor = ours / theirs;
  }
  return joined;
}

template <typename Amounts>
Amounts converted(const Amounts& amounts, const std::vector<Column>& columns, std::size_t count) {
  Amounts result(count);
  for (std::size_t i = 0; i < amounts.size(); ++i) {
    result[columns[i].place] +=
        columns[i].factor == 1 ? amounts[i] : amounts[i].times(Int128{columns[i].factor} * billion);
  }
  return result;
}

void convert_samples(const LoadPlan& plan, const std::vector<Column>& columns, Collection& collection) {
  const ProfileTables& profile = collection.profile;
  // Squares were taken of each input's own default metric.
  const bool squares_fit = std::ranges::all_of(collection.weighings, [&](const Weighing& weighing) {
    return weighing.default_metric == 0 || columns[weighing.default_metric].place == profile.default_metric;
  });
  std::unique_ptr<SampleStore> store = plan.resources.make_store(plan.needs.is_ordered());
  collection.store->replay([&](Sample sample) {
    for (std::size_t i = 0; i < sample.values.size(); ++i) {
      if (columns[i].place == profile.default_metric && !sample.values[i].is_zero())
        sample.squares = sample.squares.times(columns[i].factor);
    }
    sample.values = converted(sample.values, columns, profile.metrics.size());
    if (plan.needs.squares && profile.default_metric != 0 && (!squares_fit || sample.squares.is_zero()))
      sample.squares = Squares::of(sample.value(profile.default_metric), sample.count());
    store->add(sample);
  });
  collection.store = std::move(store);
}

}  // namespace

void settle_measures(Contents& contents, const Options& options, const LoadPlan& plan) {
  const bool has_calls = std::ranges::any_of(contents.sources, &Source::has_calls);
  for (Metric& metric : contents.metrics) {
    if (metric.measure == Measure::unstated && has_calls && metric.name == "time")
      metric.measure = Measure::wall;
    metric.measure = measure_of(metric);
  }
  apply_declared_measure(contents, options);
  // Two metrics of one input that measure the same would count the same work twice.
  const Metric* const main = &contents.metrics[main_metric(contents, plan)];
  std::set<Measure> taken{main->measure};
  for (Metric& metric : contents.metrics) {
    if (&metric != main && !taken.insert(metric.measure).second) metric.measure = Measure::other;
  }
}

std::size_t main_metric(const Contents& contents, const LoadPlan& plan) {
  const std::vector<std::string>& shown = plan.shown_metrics;
  if (!shown.empty() && std::ranges::count(shown, shown[0]) == std::ssize(shown)) {
    if (const std::size_t found = find_metric(contents.metrics, shown[0]).value_or(0); found != 0)
      return found;
  }
  const std::size_t own = contents.default_metric;
  if (own != 0 && contents.metrics[own].measure != Measure::wall) return own;
  for (const Measure measure : {Measure::cpu, Measure::wall}) {
    for (std::size_t metric = 0; metric < contents.metrics.size(); ++metric) {
      const auto has_both = [&](const Source& source) {
        return source.measures(own) && source.measures(metric);
      };
      if (contents.metrics[metric].measure == measure && std::ranges::any_of(contents.sources, has_both))
        return metric;
    }
  }
  return own;
}

void add_weighing(const Weighing& weighing, Collection& collection) {
  std::vector<Weighing>& all = collection.weighings;
  const auto key = [](const Weighing& of) { return std::tie(of.default_metric, of.main_metric, of.event); };
  if (std::ranges::any_of(all, [&](const Weighing& other) { return key(other) == key(weighing); })) return;
  all.push_back(weighing);
  if (holds_for_all_pairs(collection, have_one_default) ||
      holds_for_all_pairs(collection, have_one_main_metric))
    return;
  const std::vector<Metric>& metrics = collection.profile.metrics;
  const auto other = std::ranges::find_if(
      all, [&](const Weighing& earlier) { return !have_one_main_metric(earlier, weighing, metrics); });
  refuse_to_add(other != all.end() ? *other : all.front(), weighing, metrics);
}

void join_metrics(const LoadPlan& plan, Collection& collection) {
  if (collection.weighings.empty()) return;
  ProfileTables& profile = collection.profile;
  const Weighing& first = collection.weighings.front();
  const bool keeps_default = holds_for_all_pairs(collection, have_one_default);
  const bool has_one_main_metric = holds_for_all_pairs(collection, have_one_main_metric);
  std::vector<Column> columns;
  profile.metrics = join(profile.metrics, columns);
  profile.default_metric = columns[keeps_default ? first.default_metric : first.main_metric].place;
  for (const Weighing& weighing : collection.weighings) {
    // A metric that only some inputs have must not stand for all of them if this profile is merged again.
    const std::size_t main = columns[weighing.main_metric].place;
    if (!has_one_main_metric && main != profile.default_metric)
      profile.metrics[main].measure = Measure::other;
  }
  if (keeps_default && columns.size() == profile.metrics.size()) return;

  collection.totals = converted(collection.totals, columns, profile.metrics.size());
  collection.baseline_totals = converted(collection.baseline_totals, columns, profile.metrics.size());
  for (std::size_t metric = 0; metric < profile.metrics.size(); ++metric) {
    if (collection.totals[metric] > Value::largest())
      throw MergeError("the total of " + describe(profile.metrics[metric]) + " overflows 64 bits");
  }
  for (Source& source : profile.sources) {
    for (std::size_t& metric : source.event.metrics) metric = columns[metric].place;
  }
  convert_samples(plan, columns, collection);
}

}  // namespace stackpipe
