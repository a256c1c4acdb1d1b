#include "core/component/options.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstdlib>

#include "core/error.hpp"
#include "core/files/paths.hpp"
#include "core/text/escape.hpp"
#include "core/text/numbers.hpp"
#include "core/text/pattern.hpp"
#include "core/text/strings.hpp"

namespace stackpipe {
namespace {

std::optional<std::string> normalize_flag(std::string_view text) {
  const std::string word = to_lower(text);
  if (word == "true" || word == "yes" || word == "on") return "true";
  if (word == "false" || word == "no" || word == "off") return "false";
  return std::nullopt;
}

std::optional<std::string> normalize_share(std::string_view text) {
  const int places = consume_suffix(text, "%") ? 11 : 9;
  const auto number = parse_decimal(trim(text));
  const Int128 whole = places == 11 ? 100 * billion : billion;
  if (!number || number->billionths < 0 || number->billionths > whole) return std::nullopt;
  return format_decimal(number->billionths, places);
}

std::optional<std::string> normalize_number(const OptionSpec& spec, std::string_view text) {
  const auto number = parse_decimal(text);
  if (!number || number->to_double() < spec.least || number->to_double() > spec.most) return std::nullopt;
  // Past these it would not be the number that was written.
  if ((number->rounded && number->billionths == 0) || std::abs(number->to_double()) > 1.84e19)
    return std::nullopt;
  const bool is_whole = number->billionths % billion == 0 && number->billionths / billion <= UINT64_MAX;
  if (spec.type == OptionType::integer && !is_whole) return std::nullopt;
  return format_decimal(number->billionths, 9);
}

/// No shell has seen a path in a pipeline, so `~/` is still to be expanded.
std::optional<std::string> normalize_path(std::string_view text) {
  if (text.empty() || text.find('\0') != npos) return std::nullopt;
  const std::string home = environment_value("HOME");
  if (!home.empty() && text.starts_with("~/")) return home + std::string(text.substr(1));
  return std::string(text);
}

std::string range_of(const OptionSpec& spec) {
  const auto spell = [](double number) { return group_thousands(fmt::format("{}", number)); };
  if (std::isinf(spec.most)) return fmt::format("from {} up", spell(spec.least));
  return fmt::format("from {} to {}", spell(spec.least), spell(spec.most));
}

}  // namespace

std::string OptionSpec::expectation() const {
  switch (type) {
    case OptionType::text:
      return form.empty() ? "a text" : form;
    case OptionType::texts:
      return form.empty() ? "a text or a list of them" : form;
    case OptionType::path:
      return "a path";
    case OptionType::paths:
      return "a path, a glob or a list of them";
    case OptionType::flag:
      return "true or false";
    case OptionType::integer:
      return "a whole number " + range_of(*this);
    case OptionType::number:
      return "a number " + range_of(*this);
    case OptionType::share:
      return "a share such as 5% or 0.05";
    case OptionType::choice:
      return list_in_words(choices, "or");
    case OptionType::pattern:
      return "a regular expression";
    case OptionType::records:
      return "a list of maps";
  }
  return {};
}

std::optional<std::string> OptionSpec::normalize(std::string_view text) const {
  bool is_valid = true;
  switch (type) {
    case OptionType::flag:
      return normalize_flag(text);
    case OptionType::share:
      return normalize_share(text);
    case OptionType::integer:
    case OptionType::number:
      return normalize_number(*this, text);
    case OptionType::text:
    case OptionType::texts:
      is_valid = accepts == nullptr || accepts(text);
      break;
    case OptionType::path:
    case OptionType::paths:
      return normalize_path(text);
    case OptionType::records:
      return std::nullopt;
    case OptionType::pattern:
      is_valid = !text.empty() && Pattern(text).fault().empty();
      break;
    case OptionType::choice:
      is_valid = std::find(choices.begin(), choices.end(), text) != choices.end();
      break;
  }
  return is_valid ? std::optional<std::string>(text) : std::nullopt;
}

Options::Options(const std::vector<OptionSpec>& specs, std::string place, Permissions permissions)
    : place_(std::move(place)), permissions_(std::move(permissions)) {
  for (const OptionSpec& spec : specs) {
    entries_[spec.name] = {{spec.default_value.empty() ? "" : spec.normalize(spec.default_value).value()},
                           place_};
  }
}

void Options::set(const std::string& name, std::vector<std::string> values, std::string place,
                  std::vector<std::string> item_places, std::string file_folder) {
  entries_.at(name) = {std::move(values),      std::move(place),      true, {},
                       std::move(item_places), std::move(file_folder)};
}

void Options::set_records(const std::string& name, std::vector<Options> records, std::string place) {
  entries_.at(name) = {{}, std::move(place), true, std::move(records)};
}

Options Options::adapted_to(const std::vector<OptionSpec>& specs, std::vector<std::string>& unused) const {
  Options adapted(specs, place_, permissions_);
  for (const auto& [name, given] : entries_) {
    // Only the engine opens files. Copying a list of all inputs for each of them would take quadratic time.
    if (!given.is_given || name == "path") continue;
    const auto spec = std::ranges::find(specs, name, &OptionSpec::name);
    if (spec == specs.end()) {
      unused.push_back(name);
      continue;
    }
    for (std::string& value : (adapted.entries_[name] = given).values) {
      const auto valid = spec->normalize(value);
      if (!valid || (given.values.size() > 1 && !spec->takes_list()))
        reject(fmt::format("for this input, {} must be {}", name, spec->expectation()), name);
      value = *valid;
    }
  }
  for (const OptionSpec& spec : specs) {
    if (spec.is_required && !adapted.is_given(spec.name))
      reject(fmt::format("this input needs the option {}: {}", spec.name, spec.expectation()));
  }
  return adapted;
}

std::uint64_t Options::integer(std::string_view name) const {
  return parse_integer<std::uint64_t>(text(name)).value();
}

double Options::number(std::string_view name) const { return parse_decimal(text(name)).value().to_double(); }

void Options::reject(std::string_view cause, std::string_view name) const {
  throw PlacedError(name.empty() ? place_ : entry(name).place, std::string(cause));
}

void Options::reject_item(std::string_view cause, std::string_view name, std::size_t index) const {
  const Entry& list = entry(name);
  throw PlacedError(index < list.item_places.size() ? list.item_places[index] : list.place,
                    std::string(cause));
}

std::string Options::to_string() const {
  std::string line;
  for (const auto& [name, given] : entries_) {
    if (!given.is_given) continue;
    for (const Options& record : given.records) line += fmt::format(" {}={{{} }}", name, record.to_string());
    for (const std::string& value : given.values)
      line += fmt::format(" {}={}", name, lossless_json_string(value));
  }
  return line;
}

const Options::Entry& Options::entry(std::string_view name) const {
  const auto found = entries_.find(name);
  if (found == entries_.end()) throw std::logic_error(fmt::format("the option '{}' is not declared", name));
  return found->second;
}

}  // namespace stackpipe
