// Components in C++20: derive from Reader, Filter or Writer, or from a class that is based on one. Name your
// classes in STACKPIPE_PLUGIN for a shared library, or add them to a LinkedPlugin in your own program. The
// rules in plugin.h hold. An exception ends the run with its message.
#pragma once

#include <stackpipe/plugin.h>

#include <algorithm>
#include <cmath>
#include <compare>
#include <concepts>
#include <deque>
#include <functional>
#include <initializer_list>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace stackpipe::plugin {

using Id = sp_id;
using Stack = std::span<const Id>;  ///< Outermost first.
using Labels = std::vector<std::pair<std::string_view, std::string_view>>;

/// An amount made from any number. A negative number, or one past 64 bits, throws std::out_of_range.
struct Amount : sp_amount {
  Amount() : sp_amount{0, 0} {}
  Amount(sp_amount exact) : sp_amount(exact) {}

  template <std::integral Integer>
  Amount(Integer number) : sp_amount{static_cast<std::uint64_t>(number), 0} {
    if (std::cmp_less(+number, 0)) throw std::out_of_range("an amount is negative");
  }

  template <std::floating_point Real>
  Amount(Real number) : Amount() {
    if (!(number >= 0 && number < 0x1p64))
      throw std::out_of_range("an amount is negative, too large or no number");
    const auto fraction = static_cast<std::uint32_t>(std::lround((number - std::floor(number)) * 1e9));
    *this += sp_amount{static_cast<std::uint64_t>(number), fraction};
  }

  friend bool operator==(Amount a, Amount b) { return a.whole == b.whole && a.billionths == b.billionths; }
  friend auto operator<=>(Amount a, Amount b) {
    return std::pair(a.whole, a.billionths) <=> std::pair(b.whole, b.billionths);
  }

  [[nodiscard]] double to_double() const { return static_cast<double>(whole) + billionths / 1e9; }

  Amount& operator+=(Amount other) {
    billionths += other.billionths;
    whole += other.whole + billionths / 1'000'000'000;
    billionths %= 1'000'000'000;
    return *this;
  }

  [[nodiscard]] std::string to_string() const {
    if (billionths == 0) return std::to_string(whole);
    std::string fraction = std::to_string(1'000'000'000 + billionths).substr(1);
    fraction.erase(fraction.find_last_not_of('0') + 1);
    return std::to_string(whole) + '.' + fraction;
  }
};

struct Frame {
  std::string_view name;
  std::string_view module{};
  std::string_view file{};
  std::uint32_t line = 0;
  std::uint32_t flags = 0;  ///< SP_FRAME_KERNEL and so on.
};

/// The rest of sp_frame. Its flags are SP_HAS_ADDRESS and SP_UNSYMBOLIZED.
struct FrameDetails {
  std::uint32_t flags = 0;
  std::uint32_t start_line = 0;
  std::uint64_t address = 0;
  std::uint64_t mapping_start = 0;
  std::uint64_t mapping_limit = 0;
  std::uint64_t file_offset = 0;
  std::string_view build_id{};
};

/// See sp_source.
struct SampleSource {
  std::uint32_t flags = 0;
  std::string_view name{};
  std::string_view event{};
  std::vector<std::size_t> metrics{};
  std::int64_t period = 0;
  std::string_view max_gap{};
  std::string_view period_type{};
  std::string_view period_unit{};
  std::uint64_t period_amount = 0;
  std::int64_t recorded_at = 0;
  std::int64_t duration = 0;
};

struct Thread {
  std::string_view name{};
  std::int64_t pid = SP_UNKNOWN;
  std::int64_t tid = SP_UNKNOWN;
};

/// The fields of a sample other than its stack and values. See sp_sample.
struct Details {
  std::int64_t time = 0;
  std::int64_t period = 0;
  Id thread = 0;
  Id labels = 0;
};

struct Sample : Details {
  Stack stack;
  std::span<const sp_amount> values;  ///< One for each metric. The first is `samples`.
};

struct Metric {
  std::string_view name;
  std::string_view unit;
};

/// See sp_option.
struct Option {
  const char* name;
  std::uint32_t type = SP_TEXT;
  const char* fallback = nullptr;
  const char* help = nullptr;
  const char* choices = nullptr;
  double least = 0;
  double most = HUGE_VAL;
  bool is_required = false;
};

/// What a component's `static About about()` returns. See sp_component. The texts must stay valid forever.
struct About {
  const char* name;
  const char* summary;
  const char* example = nullptr;
  std::string_view sample{};
  const char* endings = nullptr;
  std::uint32_t flags = 0;
  std::vector<Option> options{};
};

namespace detail {
inline sp_text text(std::string_view view) { return {view.data(), view.size()}; }
inline std::string_view view(sp_text text) { return {text.data, text.size}; }
template <typename Component>
struct Callbacks;
}  // namespace detail

/// What any component may ask of stackpipe.
class Host {
 public:
  explicit Host(sp_host* host) : host_(host) {}

  /// `texts` and `text` return an empty result if the option has no value.
  [[nodiscard]] std::vector<std::string> texts(const char* option) const {
    std::vector<std::string> values;
    while (const char* value = host_->option(host_, option, values.size())) values.emplace_back(value);
    return values;
  }
  [[nodiscard]] std::string text(const char* option) const {
    const char* const value = host_->option(host_, option, 0);
    return value != nullptr ? value : "";
  }
  [[nodiscard]] bool flag(const char* option) const { return text(option) == "true"; }
  [[nodiscard]] std::uint64_t integer(const char* option) const {
    return parse_amount(text(option)).value_or(0).whole;
  }
  [[nodiscard]] double number(const char* option) const {
    const std::string value = text(option);
    const bool is_negative = value.starts_with('-');
    return (is_negative ? -1 : 1) * parse_amount(value.substr(is_negative ? 1 : 0)).value_or(0).to_double();
  }

  [[nodiscard]] bool matches(const char* option, std::string_view text) const {
    return host_->matches(host_, option, detail::text(text)) != 0;
  }

  [[noreturn]] void reject(const char* option, const std::string& cause) const {
    host_->reject(host_, option, cause.c_str());
    throw std::invalid_argument(cause);
  }
  void warn(const std::string& text) const { host_->warn(host_, text.c_str()); }

  [[nodiscard]] std::optional<Amount> parse_amount(std::string_view number) const {
    sp_amount amount{};
    if (host_->parse_amount(host_, detail::text(number), &amount) == 0) return std::nullopt;
    return amount;
  }

  /// Returns the result of sp_host::parse_time.
  int parse_time(std::string_view number, std::int64_t unit, std::int64_t& nanoseconds) const {
    return host_->parse_time(host_, detail::text(number), unit, &nanoseconds);
  }

  /// The C interface, for what this wrapper lacks.
  [[nodiscard]] sp_host* raw() const { return host_; }

 private:
  sp_host* host_;
};

class Component : public Host {
 public:
  explicit Component(const Host& host) : Host(host) {}
  virtual ~Component() = default;

  /// Define your own `check` to reject options that do not go together.
  static void check(const Host& /*options*/) {}
  virtual void finish() {}

  // Only readers and filters may make ids.
  [[nodiscard]] Id frame_id(const Frame& frame, const FrameDetails& details = {}) const {
    const sp_frame plain{detail::text(frame.name),
                         detail::text(frame.module),
                         detail::text(frame.file),
                         frame.line,
                         frame.flags | details.flags,
                         details.start_line,
                         details.address,
                         details.mapping_start,
                         details.mapping_limit,
                         details.file_offset,
                         detail::text(details.build_id)};
    return raw()->intern_frame(raw(), &plain);
  }
  [[nodiscard]] Id frame_id(std::string_view name) const { return frame_id(Frame{name}); }
  [[nodiscard]] Id thread_id(const Thread& thread, std::size_t source = 0) const {
    const sp_thread plain{detail::text(thread.name), thread.pid, thread.tid, source};
    return raw()->intern_thread(raw(), &plain);
  }
  [[nodiscard]] Id labels_id(const Labels& labels) const {
    std::vector<sp_label> plain;
    for (const auto& [key, value] : labels) plain.push_back({detail::text(key), detail::text(value)});
    return raw()->intern_labels(raw(), plain.data(), plain.size());
  }
};

class Reader : public Component {
 public:
  using Component::Component;

  /// Define your own `sniff` to let `auto` detect the format.
  static int sniff(std::string_view /*head*/) { return SP_UNLIKE; }

  virtual void read(std::string_view line) = 0;

  /// By default, any line starts a record.
  virtual std::size_t cut(std::string_view text) { return text.substr(0, text.size() - 1).rfind('\n') + 1; }

  // Call the following functions, up to `expect_calls`, only from the constructor.
  [[nodiscard]] std::string_view head() const { return detail::view(raw()->head(raw())); }
  void add_metric(const std::string& name, const std::string& unit = "") const {
    raw()->add_metric(raw(), name.c_str(), unit.c_str());
  }
  void set_period(std::int64_t nanoseconds) const { raw()->set_period(raw(), nanoseconds); }
  void allow_splitting() const { raw()->allow_splitting(raw()); }
  void add_source(const SampleSource& source) const {
    const sp_source plain{sizeof plain,
                          source.flags,
                          detail::text(source.name),
                          detail::text(source.event),
                          source.metrics.data(),
                          source.metrics.size(),
                          source.period,
                          detail::text(source.max_gap),
                          detail::text(source.period_type),
                          detail::text(source.period_unit),
                          source.period_amount,
                          source.recorded_at,
                          source.duration};
    raw()->add_source(raw(), &plain);
  }
  /// See sp_call_log.
  void expect_calls(const std::string& time_unit, bool nests_by_length = false, std::int64_t end_tick = 0,
                    std::int64_t closing_time = SP_UNKNOWN) const {
    const sp_call_log log{sizeof log, time_unit.c_str(), nests_by_length, end_tick, closing_time};
    raw()->expect_calls(raw(), &log);
  }

  /// `values` are the number of samples, and then one for each metric that was added.
  void add(Stack stack, const std::vector<Amount>& values, const Details& details = {}) {
    hold(stack, values, details);
  }
  void add(Stack stack, std::initializer_list<Amount> values = {}, const Details& details = {}) {
    hold(stack, values, details);
  }

  void add(std::initializer_list<Id> stack, std::initializer_list<Amount> values = {},
           const Details& details = {}) {
    hold(stack, values, details);
  }

  /// Adds a sample in which the thread waited for `details.period`.
  void add_wait(Stack stack, const std::vector<Amount>& values, const Details& details) {
    hold(stack, values, details, SP_WAIT);
  }

  /// Adds a call event. Requires `expect_calls`. See sp_call.
  void add_call(std::uint32_t kind, Id frame, std::int64_t time, Id thread = 0,
                std::int64_t length = 0) const {
    const sp_call call{kind, frame, thread, time, length, line_};
    raw()->add_calls(raw(), &call, 1);
  }

  /// Counts the line that is being read as malformed.
  void skip(const std::string& cause) const { raw()->skip(raw(), line_, cause.c_str()); }
  void leave_out(const std::string& which, std::uint64_t count = 1) const {
    raw()->leave_out(raw(), count, which.c_str());
  }

 private:
  template <typename>
  friend struct detail::Callbacks;

  void hold(Stack stack, std::span<const Amount> values, const Details& details,
            std::uint32_t kind = SP_ORDINARY) {
    for (const Id frame : stack) frames_.push_back(frame);
    for (const Amount& value : values) values_.push_back(value);
    samples_.push_back({nullptr, stack.size(), nullptr, values.size(), details.time, details.period,
                        details.thread, details.labels, kind});
    if (samples_.size() == 1024) hand_over();
  }

  void hand_over() {
    const Id* frames = frames_.data();
    const sp_amount* values = values_.data();
    for (sp_sample& sample : samples_) {
      sample.frames = std::exchange(frames, frames + sample.depth);
      sample.values = std::exchange(values, values + sample.value_count);
    }
    raw()->add_samples(raw(), samples_.data(), samples_.size());
    samples_.clear();
    frames_.clear();
    values_.clear();
  }

  std::size_t line_ = 0;
  std::vector<sp_sample> samples_;
  std::vector<Id> frames_;
  std::vector<sp_amount> values_;
};

/// A reader of a binary format that is read in any order. It adds its samples in `finish`.
class SeekingReader : public Reader {
 public:
  using Reader::Reader;

  void read(std::string_view /*line*/) final {}
  void finish() override = 0;

  [[nodiscard]] std::uint64_t input_size() const { return raw()->input_size(raw()); }
  /// Returns fewer than `size` bytes only at the end of the input.
  [[nodiscard]] std::string read_at(std::uint64_t offset, std::size_t size) const {
    const std::uint64_t all = input_size();
    std::string bytes(offset < all ? std::min<std::uint64_t>(size, all - offset) : 0, '\0');
    bytes.resize(raw()->read_at(raw(), offset, bytes.data(), bytes.size()));
    return bytes;
  }
  /// Counts the record at a byte offset as malformed.
  void skip_at(std::uint64_t offset, const std::string& cause) const {
    raw()->skip(raw(), offset, cause.c_str());
  }
};

/// A reader without an input, as for samples that a program holds in memory. It adds them in `finish`.
class SampleFeeder : public Reader {
 public:
  using Reader::Reader;

  void read(std::string_view /*line*/) final {}
  void finish() override = 0;
};

/// The base of filters and writers. Texts that it looks up are valid until `take` returns.
class Consumer : public Component {
 public:
  using Component::Component;

  /// Override it to see every sample before the first is taken.
  virtual void survey(const Sample& /*sample*/) {}
  virtual void take(const Sample& sample) = 0;

  [[nodiscard]] Frame frame(Id id) const {
    const sp_frame plain = plain_frame(id);
    return {detail::view(plain.name), detail::view(plain.module), detail::view(plain.file), plain.line,
            plain.flags & ~detail_flags};
  }
  [[nodiscard]] Thread thread(Id id) const {
    const sp_thread plain = plain_thread(id);
    return {detail::view(plain.name), plain.pid, plain.tid};
  }
  [[nodiscard]] Labels labels(Id id) const {
    Labels all;
    for (sp_label label{}; raw()->label(raw(), id, all.size(), &label) != 0;)
      all.emplace_back(detail::view(label.key), detail::view(label.value));
    return all;
  }
  [[nodiscard]] std::vector<Metric> metrics() const {
    std::vector<Metric> all;
    for (sp_text name{}, unit{}; raw()->metric(raw(), all.size(), &name, &unit) != 0;)
      all.push_back({detail::view(name), detail::view(unit)});
    return all;
  }
  [[nodiscard]] FrameDetails frame_details(Id id) const {
    const sp_frame plain = plain_frame(id);
    return {plain.flags & detail_flags,  plain.start_line,    plain.address,
            plain.mapping_start,         plain.mapping_limit, plain.file_offset,
            detail::view(plain.build_id)};
  }
  [[nodiscard]] std::vector<SampleSource> sample_sources() const {
    std::vector<SampleSource> all;
    for (sp_source plain{}; raw()->source(raw(), all.size(), &plain) != 0;)
      all.push_back({plain.flags,
                     detail::view(plain.name),
                     detail::view(plain.event),
                     {plain.metrics, plain.metrics + plain.metric_count},
                     plain.period,
                     detail::view(plain.max_gap),
                     detail::view(plain.period_type),
                     detail::view(plain.period_unit),
                     plain.period_amount,
                     plain.recorded_at,
                     plain.duration});
    return all;
  }
  /// An index into `sample_sources()`.
  [[nodiscard]] std::size_t source_of(Id thread) const { return plain_thread(thread).source; }
  /// The kind of the current sample: SP_ORDINARY, SP_WAIT or SP_GAP.
  [[nodiscard]] std::uint32_t sample_kind() const { return kind_; }

 private:
  template <typename>
  friend struct detail::Callbacks;
  friend class Filter;

  static constexpr std::uint32_t detail_flags = SP_HAS_ADDRESS | SP_UNSYMBOLIZED;

  [[nodiscard]] sp_frame plain_frame(Id id) const {
    sp_frame plain{};
    raw()->frame(raw(), id, &plain);
    return plain;
  }
  [[nodiscard]] sp_thread plain_thread(Id id) const {
    sp_thread plain{};
    raw()->thread(raw(), id, &plain);
    return plain;
  }
  /// Makes `plain` the current sample.
  Sample enter(const sp_sample& plain, std::size_t index) {
    sample_ = index;
    kind_ = plain.kind;
    return {{plain.time, plain.period, plain.thread, plain.labels},
            {plain.frames, plain.depth},
            {plain.values, plain.value_count}};
  }

  std::size_t sample_ = 0;
  std::uint32_t kind_ = SP_ORDINARY;
};

class Filter : public Consumer {
 public:
  using Consumer::Consumer;

  // These edit the current sample, which otherwise passes on unchanged.
  void restack(Stack stack) const { raw()->restack(raw(), sample_, stack.data(), stack.size()); }
  void drop() const { raw()->drop(raw(), sample_); }
  void rename_thread(std::string_view name) const {
    raw()->rename_thread(raw(), sample_, detail::text(name));
  }
};

/// A filter that rewrites stacks frame by frame. See sp_component::map_frame.
class FrameFilter : public Consumer {
 public:
  using Consumer::Consumer;

  void take(const Sample& /*sample*/) final {}
  virtual Id map_frame(Id frame, Id caller, std::size_t depth) = 0;
};

/// A filter that passes on only what it emits, in `take` or `finish`: any samples, with any values.
class EmittingFilter : public Consumer {
 public:
  using Consumer::Consumer;

  void emit_sample(Stack stack, const std::vector<Amount>& values, const Details& details,
                   std::uint32_t kind = SP_ORDINARY) const {
    const std::vector<sp_amount> plain(values.begin(), values.end());
    const sp_sample sample{stack.data(),   stack.size(),   plain.data(),   plain.size(), details.time,
                           details.period, details.thread, details.labels, kind};
    raw()->add_samples(raw(), &sample, 1);
  }
};

class Writer : public Consumer {
 public:
  using Consumer::Consumer;

  /// An index into `metrics()` and a sample's values.
  [[nodiscard]] std::size_t shown_metric() const { return raw()->shown_metric(raw()); }
  void write(std::string_view bytes) const { raw()->write(raw(), detail::text(bytes)); }
  [[nodiscard]] std::string quote_json(std::string_view text) const {
    return std::string(detail::view(raw()->quote_json(raw(), detail::text(text))));
  }
  void over_budget(const std::string& text) const { raw()->over_budget(raw(), text.c_str()); }
};

/// A writer of timelines. See sp_component::span.
class SpanWriter : public Writer {
 public:
  using Writer::Writer;

  void take(const Sample& /*sample*/) final {}
  virtual void take_span(const sp_span& span) = 0;
};

namespace detail {

template <typename Work>
auto guarded(sp_host* host, Work work) noexcept -> decltype(work()) {
  try {
    return work();
  } catch (const std::exception& error) {
    host->fail(host, error.what());
  } catch (...) {
    host->fail(host, "it threw something that is no std::exception");
  }
  return decltype(work())();
}

template <typename Own>
struct Callbacks {
  static constexpr bool is_reader = std::is_base_of_v<Reader, Own>;
  template <typename Base>
  static constexpr bool is_a = std::is_base_of_v<Base, Own>;
  static constexpr bool is_filter = is_a<Filter> || is_a<FrameFilter> || is_a<EmittingFilter>;
  static_assert(is_reader || is_filter || std::is_base_of_v<Writer, Own>,
                "derive from Reader, Filter or Writer");

  static Own& own(void* instance) { return *static_cast<Own*>(instance); }

  static void check(sp_host* host) {
    guarded(host, [&] { Own::check(Host(host)); });
  }

  static void close(void* instance) { delete static_cast<Own*>(instance); }
  static int sniff(sp_host* host, sp_text head) {
    return guarded(host, [&]() -> int { return Own::sniff(view(head)); });
  }
  static std::size_t cut(sp_host* host, void* instance, sp_text text) {
    return guarded(host, [&] { return own(instance).cut(view(text)); });
  }

  static void read(sp_host* host, void* instance, const sp_text* lines, std::size_t count) {
    guarded(host, [&] {
      Reader& reader = own(instance);
      try {
        for (reader.line_ = 0; reader.line_ < count; ++reader.line_)
          own(instance).read(view(lines[reader.line_]));
      } catch (const std::exception& error) {
        throw std::runtime_error(
            error.what() + (", while it read '" + std::string(view(lines[reader.line_]).substr(0, 80))) +
            '\'');
      }
      reader.line_ = count == 0 ? 0 : count - 1;
      reader.hand_over();
    });
  }

  static void survey(sp_host* host, void* instance, const sp_sample* samples, std::size_t count) {
    guarded(host, [&] {
      for (std::size_t i = 0; i < count; ++i)
        own(instance).survey(static_cast<Consumer&>(own(instance)).enter(samples[i], i));
    });
  }

  static void take(sp_host* host, void* instance, const sp_sample* samples, std::size_t count) {
    guarded(host, [&] {
      for (std::size_t i = 0; i < count; ++i)
        own(instance).take(static_cast<Consumer&>(own(instance)).enter(samples[i], i));
    });
  }

  static Id map_frame(sp_host* host, void* instance, Id frame, Id caller, std::size_t depth) {
    return guarded(host, [&] { return own(instance).map_frame(frame, caller, depth); });
  }

  static void span(sp_host* host, void* instance, const sp_span* given) {
    guarded(host, [&] { own(instance).take_span(*given); });
  }

  static void finish(sp_host* host, void* instance) {
    guarded(host, [&] {
      own(instance).finish();
      if constexpr (is_reader) static_cast<Reader&>(own(instance)).hand_over();
    });
  }

  /// Fills in everything except `open` and `context`.
  static sp_component declare(std::vector<sp_option>& options) {
    const About about = Own::about();
    for (const Option& option : about.options) {
      options.push_back({sizeof(sp_option), option.name, option.type, option.is_required, option.fallback,
                         option.help, option.choices, option.least, option.most});
    }
    sp_component component{};
    component.size = sizeof component;
    component.kind = is_reader ? SP_READER : is_filter ? SP_FILTER : SP_WRITER;
    component.flags = about.flags | (is_a<SeekingReader> ? SP_SEEKS : 0) |
                      (is_a<SampleFeeder> ? SP_NO_FILE : 0) | (is_a<EmittingFilter> ? SP_EMITS : 0);
    component.name = about.name;
    component.summary = about.summary;
    component.example = about.example;
    component.endings = about.endings;
    component.sample = text(about.sample);
    component.options = options.data();
    component.option_count = options.size();
    component.check = check;

    component.close = close;
    component.finish = finish;
    if constexpr (is_reader) {
      if (&Own::sniff != &Reader::sniff) component.sniff = sniff;
      component.read = read;
      if (!std::is_same_v<decltype(&Own::cut), decltype(&Reader::cut)>) component.cut = cut;
    } else {
      if (!std::is_same_v<decltype(&Own::survey), decltype(&Consumer::survey)>) component.survey = survey;
      if constexpr (is_a<FrameFilter>) {
        component.map_frame = map_frame;
      } else if constexpr (is_a<SpanWriter>) {
        component.span = span;
      } else {
        component.take = take;
      }
    }
    return component;
  }
};

}  // namespace detail

/// Components in a program that links stackpipe. Give `get()` to InProcess::plugins.
class LinkedPlugin {
 public:
  /// The texts are not copied, and must stay valid forever.
  explicit LinkedPlugin(const char* name, const char* version = "")
      : plugin_{sizeof(sp_plugin), SP_INTERFACE, name, version, nullptr, 0} {}
  LinkedPlugin(const LinkedPlugin&) = delete;
  LinkedPlugin& operator=(const LinkedPlugin&) = delete;

  /// Each instance is made as `Own(host, arguments...)`. The arguments must outlast the runs.
  template <typename Own, typename... Arguments>
  LinkedPlugin& add(Arguments&... arguments) {
    sp_component& component =
        components_.emplace_back(detail::Callbacks<Own>::declare(options_.emplace_back()));
    component.context = &makers_.emplace_back(
        [&arguments...](const Host& host) -> void* { return new Own(Host(host), arguments...); });
    component.open = [](sp_host* host) {
      return detail::guarded(host, [&] { return (*static_cast<Maker*>(host->context))(Host(host)); });
    };
    plugin_.components = components_.data();
    plugin_.component_count = components_.size();
    return *this;
  }

  [[nodiscard]] const sp_plugin* get() const { return &plugin_; }

 private:
  using Maker = std::function<void*(const Host&)>;

  std::deque<std::vector<sp_option>> options_;
  std::deque<Maker> makers_;
  std::vector<sp_component> components_;
  sp_plugin plugin_;
};

namespace detail {

template <typename... Components>
const sp_plugin* declare(const char* name, const char* version) {
  static LinkedPlugin plugin(name, version);
  static const sp_plugin* const declared = ((plugin.add<Components>(), ...), plugin.get());
  return declared;
}

}  // namespace detail

}  // namespace stackpipe::plugin

/// Use this once in a plugin, outside any namespace: STACKPIPE_PLUGIN("name", "1.0", OneReader,
/// AnotherWriter)
#define STACKPIPE_PLUGIN(name, version, ...)                                 \
  extern "C" const sp_plugin* stackpipe_plugin() {                           \
    return ::stackpipe::plugin::detail::declare<__VA_ARGS__>(name, version); \
  }
