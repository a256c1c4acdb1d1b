#include "writers/viewer/packing.hpp"

#include <array>
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <utility>

#include "core/io/binary.hpp"
#include "core/text/escape.hpp"
#include "core/text/units.hpp"
#include "writers/viewer/short_name.hpp"

namespace stackpipe::viewer {
namespace {

std::string in_base64(std::string_view bytes) {
  using namespace boost::archive::iterators;
  using Digits = base64_from_binary<transform_width<std::string_view::const_iterator, 6, 8>>;
  return std::string(Digits(bytes.begin()), Digits(bytes.end()));
}

Json id_json(std::int64_t id) { return id == unknown_id ? Json::null() : Json(std::to_string(id)); }

Json context_json(const Context& context) {
  return Json::array({context.is_baseline, printable(context.input), printable(context.thread),
                      id_json(context.pid), id_json(context.tid),
                      Json::array_of(context.metrics, std::identity()),
                      Json::array_of(context.labels, [](const auto& label) {
                        return Json::array({printable(label.first), printable(label.second)});
                      })});
}

Json metrics_json(const SampleTable& table, const WriterContext& context) {
  const ProfileTables& profile = context.profile;
  const bool is_renamed = context.options.is_declared("count_name") && context.options.is_given("count_name");
  Json::Items metrics;
  for (std::size_t i = 0; i < profile.metrics.size(); ++i) {
    const std::string unit = is_renamed ? context.options.text("count_name") : profile.unit_of(i);
    metrics.push_back(Json::object({{"name", printable(profile.metrics[i].name)},
                                    {"unit", printable(unit)},
                                    {"nanoseconds", nanoseconds_in(unit).value_or(0)},
                                    {"bytes", bytes_in(unit).value_or(0)},
                                    {"hasTime", static_cast<bool>(table.has_time[i])},
                                    {"isSampled", profile.counting_of(i) == Counting::samples},
                                    {"countsCalls", profile.calls_metric() == i}}));
  }
  return Json::array(metrics);
}

void put_tree(const PageTree::Sorted& tree, Encoder& out) {
  out.put_number(tree.depths.size());
  // A node is at most one level below the one before.
  for (std::uint32_t last = 0; const std::uint32_t depth : tree.depths)
    out.put_number(std::exchange(last, depth) + 1 - depth);
  for (const std::uint32_t number : tree.entry_numbers) out.put_number(number);
  for (const std::uint32_t line : tree.lines) out.put_number(line);
}

/// Returns a value's whole part and its billionths. 128-bit division is slow, and most values do not need it.
std::pair<Uint128, std::uint64_t> parts_of(Value value) {
  const auto wide = static_cast<Uint128>(value.billionths());
  const auto narrow = static_cast<std::uint64_t>(wide);
  const Uint128 whole = wide == narrow ? narrow / billion : wide / billion;
  return {whole, static_cast<std::uint64_t>(wide - whole * billion)};
}

/// Goes through the rows once, as they are too many for the cache.
std::vector<Encoder> columns_of(const Rows& table) {
  std::vector<Encoder> columns(6 + 2 * table.metrics);
  for (Time last = 0; const Row& row : table.rows) {
    constexpr std::ptrdiff_t lead = 16;
    __builtin_prefetch(table.values_of(*(&row + std::min(lead, &table.rows.back() - &row))).data());
    auto column = columns.begin();
    for (const Time number :
         std::array<Time, 6>{row.time - std::exchange(last, row.time), row.context, index_of(row.node),
                             index_of(row.kind), row.length, row.reach})
      column++->put_number(static_cast<std::uint64_t>(number));
    for (const Value value : table.values_of(row)) {
      const auto [whole, billionths] = parts_of(value);
      column++->put_wide(whole);
      column++->put_number(billionths);
    }
  }
  return columns;
}

}  // namespace

Packer::Packer(const SampleTable& table) : table_(table) {
  Encoder out;
  put_tree(table.tree, out);
  out.put_number(table.rows.metrics);
  out.put_number(table.rows.rows.size());
  compress(out.bytes(), false);
  for (const Encoder& column : columns_of(table.rows)) compress(column.bytes(), false);
}

void Packer::compress(std::string_view bytes, bool is_last) {
  gzip_->write(bytes, is_last, [&](std::string_view compressed) { packed_ += compressed; });
}

std::string Packer::finish(const WriterContext& context,
                           const std::function<EntryLooks(const PageTree::Entry&)>& looks_of,
                           Json::Members more) {
  const auto entry_json = [&](const PageTree::Entry& entry) {
    const std::string name = printable(entry.name.name);
    const EntryLooks looks = entry.is_thread ? EntryLooks{} : looks_of(entry);
    return Json::array({name, character_count(name) - character_count(short_name(name)), looks.colour,
                        printable(entry.name.file), entry.name.line, looks.more});
  };
  more.insert(more.end(), {{"metrics", metrics_json(table_, context)},
                           {"metric", context.metric},
                           {"sliceLength", table_.slice_length},
                           {"entries", Json::array_of(table_.tree.entries, entry_json)},
                           {"contexts", Json::array_of(table_.contexts, context_json)}});
  Encoder out;
  out.put_text(Json::object(more).text());
  compress(out.bytes(), true);
  return in_base64(packed_);
}

}  // namespace stackpipe::viewer
